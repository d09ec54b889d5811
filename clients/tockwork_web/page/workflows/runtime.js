// Edit Runtime: a task's effective settings as a form, which broadcasts only what was changed.

import { h } from "../core/dom.js";
import { hasRole } from "../core/hub.js";
import { look } from "../core/live.js";
import { pending } from "../parts/blocks.js";
import { actions, button, field, submitButton } from "../parts/controls.js";
import { act, closeDialog, leaveDialog, openDialog } from "../parts/overlays.js";
import { literalNote, settingsField, settingsIn } from "./broadcasts.js";
import { partsOf } from "./layout.js";

/** Offered even where nothing sets them. */
const USUAL = ["script", "execution time limit", "execution retry delays"];
const FREE_TEXT = /script$|^\[(environment|directives|meta)\]/;

/** @typedef {{changed: Map<string, string>, more: string}} Edits */

/** @param {string} workflow @param {string} id */
export function openRuntime(workflow, id) {
  /** @type {Edits} */
  const edits = { changed: new Map(), more: "" };
  openDialog(`Edit Runtime of ${id}`, () => form(workflow, id, edits), "wide");
}

/** @param {string} workflow @param {string} id @param {Edits} edits */
function form(workflow, id, edits) {
  const { data, error } = look("workflow.runtime", { name: workflow, id });
  const active = look("broadcast.list", { workflow, id }, { all: true });
  if (!data || !active.data) return pending(error ?? active.error);
  const { point, name } = partsOf(id);
  const { items } = active.data;
  const send = async () => {
    const args = { workflow, points: [point], namespaces: [name], ...changesOf(edits, items) };
    if (await act("broadcast.put", args, `Broadcast the changes to ${id}.`)) closeDialog();
  };
  const keys = new Set([...USUAL, ...Object.keys(data.settings)]);
  keys.delete("inherit");
  return h(
    "form.column",
    { onsubmit: send },
    h(
      "p.hint",
      "What you change is broadcast to this task in this cycle, and holds from its next try.",
    ),
    [...keys].map((key) => setting(key, data.settings[key], edits.changed, items)),
    field(
      "More settings",
      edits.more,
      (more) => Object.assign(edits, { more }),
      settingsField(edits.more),
    ),
    actions(
      submitButton("Broadcast changes", edits.changed.size > 0 || edits.more.trim() !== ""),
      button("Cancel", null, leaveDialog),
    ),
  );
}

/** @typedef {Array<Item<"broadcast.list">>} Active */

/** @param {string} key @param {Active} active */
const wasExact = (key, active) => active.some(({ setting, literal }) => literal && setting === key);

/**
 * A variable that was broadcast as exact text stays so, or editing it would make code of it.
 * @param {Edits} edits @param {Active} active
 */
function changesOf({ changed, more }, active) {
  const isExact = (/** @type {string[]} */ [key]) => wasExact(key, active);
  const exact = [...changed]
    .filter(isExact)
    .map(([key, text]) => [key.replace("[environment]", ""), text]);
  const settings = [
    ...[...changed].filter((each) => !isExact(each)).map(assignment),
    ...settingsIn(more),
  ];
  return {
    settings: settings.length ? settings : undefined,
    env: exact.length ? Object.fromEntries(exact) : undefined,
  };
}

/** A quote that begins a text is part of it, so it needs quotes around it. @param {string[]} change */
function assignment([key, text]) {
  const fence = text.includes('"""') ? "'''" : '"""';
  const needsFence = FREE_TEXT.test(key) && /^\s*["']/.test(text);
  return needsFence ? `${key}=${fence}\n${text}\n${fence}` : `${key}=${text}`;
}

/** @param {string} key @param {{value: string, source: string} | undefined} effective @param {Map<string, string>} changed @param {Active} active */
function setting(key, effective, changed, active) {
  const { value = "", source } = effective ?? {};
  const set = (/** @type {string} */ text) =>
    text === value ? changed.delete(key) : changed.set(key, text);
  const lines = value.split("\n").length;
  const text = changed.get(key) ?? value;
  const becomesExact = changed.has(key) && key.startsWith("[environment]") && !hasRole("admin");
  const note = (becomesExact || wasExact(key, active)) && literalNote(text);
  const origin = changed.has(key) ? "Changed" : source ? `From ${source}` : "Not set";
  return field(key, text, set, {
    class: changed.has(key) ? "mono changed" : "mono",
    rows: key.endsWith("script") || lines > 1 ? Math.min(lines + 1, 14) : undefined,
    hint: note ? `${origin}. ${note}` : origin,
  });
}
