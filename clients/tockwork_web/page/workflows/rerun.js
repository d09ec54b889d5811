// Running a task again with all that follows it. Those tasks are first marked, and nothing changes
// until the user agrees.

import { may } from "../core/hub.js";
import { look } from "../core/live.js";
import { query, setQuery } from "../core/route.js";
import { counted } from "../core/words.js";
import { banner } from "../parts/blocks.js";
import { actions, button } from "../parts/controls.js";
import { act } from "../parts/overlays.js";

const KEY = "side.rerun";
const MOST_NAMED = 20;

/** @param {string} id */
export const markRerun = (id) => setQuery({ [KEY]: [id] });

const unmark = () => setQuery({ [KEY]: [] });

/** @param {string} name the workflow's */
function dryRun(name) {
  const id = query().get(KEY);
  if (!id || !may("operate")) return null;
  const args = { name, ids: [id], downstream: true };
  const { data, error } = look("workflow.trigger", { ...args, dry_run: true });
  return { id, args, data, error };
}

/** The ids of the tasks that would run again. @param {string} name */
export function markedToRerun(name) {
  const { ids = [], downstream = [] } = dryRun(name)?.data ?? {};
  return new Set([...ids, ...downstream]);
}

/** @param {string} name */
export function rerunBanner(name) {
  const rerun = dryRun(name);
  if (!rerun) return null;
  const { id, args, data, error } = rerun;
  const proceed = async () =>
    (await act("workflow.trigger", args, `Triggered ${id} and what follows.`)) && unmark();
  return banner(
    "busy",
    `Re-run from ${id}?`,
    error?.message ?? (data && whatFollows(data.downstream ?? [])),
    actions(
      button("Go back", null, unmark, { added: (element) => element.focus() }),
      button("Re-run", "again", proceed, { class: "primary", disabled: !data?.ids.length }),
    ),
  );
}

/** @param {string[]} ids */
function whatFollows(ids) {
  if (!ids.length) return "Nothing that depends on it has run yet.";
  const named = ids.slice(0, MOST_NAMED).join(", ") + (ids.length > MOST_NAMED ? ", …" : "");
  return `${counted(ids.length, "task")} would follow it again, and any job that they have is killed: ${named}`;
}
