// One box of the graph: a task, a folded family, or a trigger from outside.

import { h } from "../core/dom.js";
import { icon } from "../parts/icons.js";
import { shapeOf, toneOf } from "../parts/states.js";

const NOT_REACHED = "not reached";
/** A family shows the first of these that one of its tasks has. */
const BY_URGENCY = [
  "failed",
  "submit-failed",
  "running",
  "submitted",
  "waiting",
  "succeeded",
  "expired",
  "removed",
];

/** @param {Instance[]} known @param {number} size how many tasks the box stands for */
function stateOf(known, size) {
  const state = BY_URGENCY.find((each) => known.some((task) => task.state === each)) ?? NOT_REACHED;
  const isWhole = known.length === size && known.every((task) => task.state === state);
  return state === "succeeded" && !isWhole ? "partly done" : state;
}

/** @param {import("./layout.js").Box} box @param {Map<string, Instance>} tasks @param {Props} handlers @param {{isFound: boolean, isToRerun: boolean}} marks */
export function boxButton(
  { id, name, members, isFamily, x, y, width, height },
  tasks,
  handlers,
  { isFound, isToRerun },
) {
  const style = {
    left: `${x}px`,
    top: `${y - height / 2}px`,
    width: `${width}px`,
    height: `${height}px`,
  };
  if (name.startsWith("@"))
    return h("div.box.outside", { key: id, style, title: id }, icon("bolt"), h("span", name));
  const known = members.flatMap((member) => tasks.get(member) ?? []);
  const state = stateOf(known, members.length);
  const isHeld = known.some((task) => task.held);
  const done = `${known.filter((task) => task.state === "succeeded").length}/${members.length}`;
  const label = [
    id,
    state,
    isHeld && "held",
    isToRerun && "would run again",
    isFamily && `a folded family, ${done} succeeded`,
  ]
    .filter(Boolean)
    .join(", ");
  const looks = [
    toneOf(state),
    state === NOT_REACHED && "ahead",
    isFamily && "family",
    isFound && "found",
    isToRerun && "rerun",
  ];
  return h(
    "button.box",
    {
      key: id,
      style,
      class: looks.filter(Boolean).join(" "),
      "aria-label": label,
      title: label,
      ...handlers,
    },
    isToRerun ? icon("again") : shapeOf(state),
    h("span", name),
    isFamily && h("small", done),
    isHeld && h("i.held.warn", shapeOf("held")),
  );
}
