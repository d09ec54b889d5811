// Beginning a run at a later cycle or at chosen tasks, or with other bounds.

import { h } from "../core/dom.js";
import { actions, field, select, submitButton } from "../parts/controls.js";
import { act, closeDialog, openDialog } from "../parts/overlays.js";

/** @type {Array<[key: string, label: string, hint: string]>} */
const POINTS = [
  ["start", "Start cycle", "A warm start: earlier cycles count as done."],
  ["start_tasks", "Start tasks", "Or begin with these alone, as 2/bake 2/wash."],
  ["initial", "Initial cycle", "In place of the definition's."],
  ["final", "Final cycle", "In place of the definition's."],
  ["stop_after", "Stop after", "It stops when this cycle is done."],
];
const MODES = [
  ["live", "Live"],
  ["simulation", "Simulation: run nothing"],
  ["dummy", "Dummy: jobs that only wait"],
  ["skip", "Skip: pass each task at once"],
];

/** @param {Workflow} workflow */
export function openStart({ name, state, run }) {
  /** @type {Record<string, string>} */
  const typed = { mode: "live" };
  const fresh = state !== "new";
  const play = async () => {
    const given = Object.entries(typed)
      .filter(([, text]) => text.trim())
      .map(([key, text]) => [key, key === "start_tasks" ? text.match(/[^\s,]+/g) : text.trim()]);
    if (await act("workflow.play", { name, fresh, ...Object.fromEntries(given) })) closeDialog();
  };
  /** @param {string} key @returns {[string, (text: string) => unknown]} */
  const bound = (key) => [typed[key] ?? "", (text) => Object.assign(typed, { [key]: text })];
  const view = () =>
    h(
      "form.column",
      { onsubmit: play },
      fresh &&
        h("p", `This begins a new run. Run ${run} can then be read, but not taken up again.`),
      h(
        "div.fields",
        POINTS.map(([key, label, hint]) =>
          field(label, ...bound(key), { class: "mono", hint, autofocus: key === "start" }),
        ),
        select("Mode", ...bound("mode"), MODES),
      ),
      actions(submitButton(fresh ? "Begin a new run" : "Play", true)),
    );
  openDialog(`Play ${name} from…`, view, "wide");
}
