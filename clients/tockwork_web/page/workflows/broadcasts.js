// A workflow's active broadcasts, and the form that makes one.

import { h } from "../core/dom.js";
import { hasRole, may } from "../core/hub.js";
import { card, empty, pending, twoLines } from "../parts/blocks.js";
import { actions, button, field, submitButton } from "../parts/controls.js";
import { act, askFirst, closeDialog, leaveDialog, openDialog } from "../parts/overlays.js";
import { paged, table } from "../parts/tables.js";

/** @typedef {Item<"broadcast.list">} Broadcast */

/** @param {Workflow} workflow */
export function broadcastsCard({ name }) {
  const { data, error, pager } = paged("broadcast.list", { workflow: name });
  const rows = data?.items.length
    ? broadcastTable(name, data.items)
    : empty(
        "waves",
        "No active broadcasts",
        "A broadcast overrides a setting of some tasks, without a reload. A task's menu makes one.",
      );
  const add = button("Broadcast", "waves", () => openBroadcast(name, { point: "*", name: "root" }));
  return card("Active broadcasts", may("operate") && add, data ? rows : pending(error), pager);
}

/** @param {string} workflow @param {Broadcast[]} broadcasts */
function broadcastTable(workflow, broadcasts) {
  const cancel = (/** @type {Broadcast} */ { point, namespace, setting }) => {
    const args = { workflow, points: [point], namespaces: [namespace], settings: [setting] };
    const ask = () =>
      askFirst(
        `Cancel the broadcast of ${setting}?`,
        `From their next try, the tasks of ${point}/${namespace} run without it.`,
        "Cancel the broadcast",
        () => act("broadcast.cancel", args),
      );
    return button("Cancel", null, ask, { class: "plain danger" });
  };
  return table(
    "Broadcasts",
    broadcasts,
    { key: ({ point, namespace, setting }) => `${point}/${namespace} ${setting}` },
    {
      For: ({ point, namespace }) =>
        twoLines(namespace, point === "*" ? "every cycle" : `cycle ${point}`),
      Setting: ({ setting, value, literal }) => [
        h("code.text", setting),
        h("div.text.mono", value),
        h("div.hint", literal && literalNote(value)),
      ],
      ...(may("operate") && { Action: cancel }),
    },
  );
}

/** @param {string} text */
export const settingsIn = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** What to say of a variable's value that the shell will not evaluate. @param {string} text */
export const literalNote = (text) =>
  /[$`]/.test(text) && "Exact text: the job gets it as typed, and no $VARIABLE in it is filled in.";

/** Only an admin's variables are evaluated. @param {string} text */
export const settingsField = (text) => ({
  class: "mono",
  rows: 3,
  placeholder: "[environment]ANSWER=42",
  hint: (!hasRole("admin") && literalNote(text)) || "One setting on each line.",
});

/** @param {string} workflow @param {{point: string, name: string}} target */
export function openBroadcast(workflow, target) {
  const typed = { ...target, settings: "" };
  const send = async () => {
    const where = { points: [typed.point.trim()], namespaces: [typed.name.trim()] };
    const args = { workflow, ...where, settings: settingsIn(typed.settings) };
    if (await act("broadcast.put", args, "The broadcast is made.")) closeDialog();
  };
  openDialog("Broadcast", () =>
    h(
      "form.column",
      { onsubmit: send },
      h(
        "div.fields",
        field("Cycle", typed.point, (point) => Object.assign(typed, { point }), {
          hint: "* is every cycle.",
        }),
        field("Task or family", typed.name, (name) => Object.assign(typed, { name }), {
          hint: "root is every task.",
        }),
      ),
      field("Settings", typed.settings, (settings) => Object.assign(typed, { settings }), {
        ...settingsField(typed.settings),
        autofocus: true,
      }),
      actions(
        submitButton("Broadcast", typed.settings.trim() !== ""),
        button("Cancel", null, leaveDialog),
      ),
    ),
  );
}
