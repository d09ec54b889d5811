// Edit Runtime: a task's effective settings as a form, which broadcasts only what was changed.

import { h } from "../core/dom.js";
import { look } from "../core/live.js";
import { counted } from "../core/words.js";
import { pending } from "../parts/blocks.js";
import { actions, button, field, submitButton } from "../parts/controls.js";
import { act, closeDialog, openDialog } from "../parts/overlays.js";
import { SETTINGS_FIELD, settingsIn } from "./broadcasts.js";
import { partsOf } from "./layout.js";

/** Offered even where nothing sets them. */
const USUAL = ["script", "execution time limit", "execution retry delays"];

/** @param {string} workflow @param {string} id */
export function openRuntime(workflow, id) {
  /** @type {Map<string, string>} */
  const changed = new Map();
  const added = { text: "" };
  const settings = () => [
    ...[...changed].map(([key, value]) => `${key}=${value}`),
    ...settingsIn(added.text),
  ];
  const send = async () => {
    const { point, name } = partsOf(id);
    const args = { workflow, points: [point], namespaces: [name], settings: settings() };
    const done = `Broadcast ${counted(args.settings.length, "change")} to ${id}.`;
    if (await act("broadcast.put", args, done)) closeDialog();
  };
  const form = () => {
    const { data, error } = look("workflow.runtime", { name: workflow, id });
    if (!data) return pending(error);
    const keys = new Set([...USUAL, ...Object.keys(data.settings)]);
    keys.delete("inherit");
    return h(
      "form.column",
      { onsubmit: send },
      h(
        "p.hint",
        "What you change is broadcast to this task in this cycle, and holds from its next try.",
      ),
      [...keys].map((key) => setting(key, data.settings[key], changed)),
      field("More settings", added.text, (text) => Object.assign(added, { text }), SETTINGS_FIELD),
      actions(
        submitButton("Broadcast changes", settings().length > 0),
        button("Cancel", null, closeDialog),
      ),
    );
  };
  openDialog(`Edit Runtime of ${id}`, form, "wide");
}

/** @param {string} key @param {{value: string, source: string} | undefined} effective @param {Map<string, string>} changed */
function setting(key, effective, changed) {
  const { value = "", source } = effective ?? {};
  const set = (/** @type {string} */ text) =>
    text === value ? changed.delete(key) : changed.set(key, text);
  const lines = value.split("\n").length;
  return field(key, changed.get(key) ?? value, set, {
    class: changed.has(key) ? "mono changed" : "mono",
    rows: key.endsWith("script") || lines > 1 ? Math.min(lines + 1, 14) : undefined,
    hint: changed.has(key) ? "Changed" : source ? `From ${source}` : "Not set",
  });
}
