// The queues, with their use, their limit and their rate.

import { h } from "../core/dom.js";
import { may } from "../core/hub.js";
import { card, empty, meter, padded, pending } from "../parts/blocks.js";
import { actions, field, iconButton, submitButton } from "../parts/controls.js";
import { act, closeDialog, openDialog } from "../parts/overlays.js";
import { paged } from "../parts/tables.js";

export function queues() {
  const { data, error, pager } = paged("queue.list", { limit: 20 }, { isSide: true });
  const rows = data?.items.length
    ? padded(data.items.map(row))
    : empty(
        "stack",
        "No queues yet",
        "A queue limits how many of its jobs run at once.",
        h("pre.code", "tockwork queue put heavy 2"),
      );
  return card("Queues", null, data ? rows : pending(error), pager);
}

/** @param {Item<"queue.list">} queue */
function row(queue) {
  const { name, limit, rate, running, queued } = queue;
  const atOnce = limit ? `${running} of ${limit} running` : `${running} running`;
  const use = rate ? `${atOnce}, ${rate} a second` : `${atOnce}${limit ? "" : ", no limit"}`;
  return h(
    "div.queue",
    { key: name },
    meter(name, limit && running, limit, `${use} · ${queued.toLocaleString("en")} queued`),
    may("operate") && iconButton(`Change the limit of ${name}`, "pencil", () => editLimit(queue)),
  );
}

/** @param {Item<"queue.list">} queue */
function editLimit(queue) {
  /** Only what is typed is sent. @type {Record<string, string>} */
  const typed = {};
  const save = async () => {
    const given = Object.entries(typed).map(([key, text]) => [key, Number(text)]);
    if (await act("queue.put", { name: queue.name, ...Object.fromEntries(given) })) closeDialog();
  };
  /** @param {string} label @param {"limit" | "rate"} key @param {Props} props */
  const number = (label, key, props) =>
    field(label, typed[key] ?? `${queue[key]}`, (text) => Object.assign(typed, { [key]: text }), {
      type: "number",
      min: 0,
      required: true,
      ...props,
    });
  openDialog(`The queue ${queue.name}`, () =>
    h(
      "form.column",
      { onsubmit: save },
      number("Limit", "limit", {
        autofocus: true,
        hint: "How many of its jobs run at once. 0 is no limit.",
      }),
      number("Rate", "rate", {
        step: "any",
        hint: "How many start a second: 0.5 is one every two seconds. 0 is no limit.",
      }),
      actions(submitButton("Save", Object.keys(typed).length > 0)),
    ),
  );
}
