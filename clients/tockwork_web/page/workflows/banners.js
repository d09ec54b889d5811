// The banners that say what holds a workflow up, and what to do about it.

import { may } from "../core/hub.js";
import { look } from "../core/live.js";
import { withTimes } from "../core/words.js";
import { offers } from "../parts/advice.js";
import { banner } from "../parts/blocks.js";
import { button } from "../parts/controls.js";
import { act } from "../parts/overlays.js";
import { openTaskMenu } from "./task-menu.js";

const MOST_CULPRITS = 8;

/** @param {Workflow} workflow */
export function banners({ name, state, reason, stranded, reload_pending }) {
  const why = reason && withTimes(reason);
  const isLive = state === "running" || state === "paused" || state === "stalled";
  return [
    stranded && banner("warn", "It waits to move", stranded, adviceOn(name)),
    state === "stalled"
      ? banner("warn", "Why it has stalled", why, culprits(name) || (!stranded && adviceOn(name)))
      : state === "aborted"
        ? banner("bad", "Why it was aborted", why, adviceOn(name))
        : why && banner("calm", "How it stands", why),
    isLive && reload_pending && newer(name),
  ];
}

/** @param {string} name */
function adviceOn(name) {
  const why = look("workflow.why", { name }).data;
  return why && [withTimes(why.advice), offers(why.actions)];
}

/** @param {string} name */
function culprits(name) {
  const active = look("workflow.tasks", { name, active: true }).data?.items ?? [];
  const menus = active
    .filter(({ incomplete }) => incomplete)
    .slice(0, MOST_CULPRITS)
    .map(({ id }) => [" ", button(id, null, () => openTaskMenu(name, id), { class: "inline" })]);
  return menus.length > 0 && ["Read the log, mend the cause, and trigger it again:", menus];
}

/** @param {string} name */
function newer(name) {
  const reload = () => act("workflow.reload", { name }, `Reloaded ${name}.`);
  return banner("calm", "A newer definition is stored", [
    "This run keeps the old one until it is reloaded. ",
    may("operate") && button("Reload", null, reload, { class: "inline" }),
  ]);
}
