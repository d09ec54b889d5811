// The queues, with their use and their limit.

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
function editLimit({ name, limit }) {
  let typed = String(limit);
  const type = (/** @type {string} */ text) => {
    typed = text;
  };
  const save = async () =>
    (await act("queue.put", { name, limit: Number(typed) })) && closeDialog();
  openDialog(`The queue ${name}`, () =>
    h(
      "form.column",
      { onsubmit: save },
      field("Limit", typed, type, {
        ...{ type: "number", min: 0, required: true, autofocus: true },
        hint: "How many of its jobs run at once. 0 is no limit.",
      }),
      actions(submitButton("Save", true)),
    ),
  );
}
