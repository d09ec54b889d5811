// A workflow's live graph. Only what is in view is drawn.

import { h, redraw } from "../core/dom.js";
import { look } from "../core/live.js";
import { filter } from "../core/route.js";
import { card, pending } from "../parts/blocks.js";
import { button, iconButton, REPEATS, searchBox, toggle } from "../parts/controls.js";
import { arrowLayer } from "./arrows.js";
import { boxButton } from "./box.js";
import { layOut, partsOf } from "./layout.js";
import { markedToRerun } from "./rerun.js";
import { openTaskMenu } from "./task-menu.js";

/** @typedef {import("./layout.js").Layout} Layout */
/** @typedef {import("./layout.js").Box} Box */
/** @typedef {Result<"workflow.graph">} Graph */

const STARTS_FOLDED_ABOVE = 150; // tasks
const BEYOND_THE_EDGE = 200; // so that the Tab key always finds a next box
const ZOOM = { least: 0.4, most: 1.6, step: 1.25 };

/** How one workflow is looked at. */
class Viewpoint {
  zoom = innerWidth < 600 ? 1 / ZOOM.step : 1;
  /** The text that was searched for, and which of its boxes was last scrolled to. */
  found = { text: "", index: 0, isShown: true };
  pointedAt = "";
  area = { left: 0, top: 0, width: 0, height: 0 };
  /** @type {Set<string> | undefined} */
  folded;
  /** @type {{graph: Graph, layout: Layout} | undefined} */
  laid;

  /** @param {string} workflow */
  constructor(workflow) {
    this.workflow = workflow;
  }

  /** @param {Graph} graph */
  layoutOf(graph) {
    this.folded ??= new Set(graph.nodes.length > STARTS_FOLDED_ABOVE ? familiesOf(graph) : []);
    if (this.laid?.graph !== graph) this.laid = { graph, layout: layOut(graph, this.folded) };
    return this.laid.layout;
  }

  /** @param {string} family */
  flip(family) {
    if (!this.folded?.delete(family)) this.folded?.add(family);
    this.laid = undefined;
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.zoom = Math.min(Math.max(this.zoom * factor, ZOOM.least), ZOOM.most);
  }

  /** The boxes that have the text in their own id, or in that of a folded task. @param {Layout} layout @param {string} text */
  search({ boxes }, text) {
    if (text !== this.found.text) this.found = { text, index: 0, isShown: false };
    const hasText = (/** @type {string} */ id) => id.toLowerCase().includes(text);
    return text ? boxes.filter(({ id, members }) => hasText(id) || members.some(hasText)) : [];
  }

  findNext() {
    this.found = { ...this.found, index: this.found.index + 1, isShown: false };
  }

  /** Scroll to what was found, once. @param {HTMLElement} frame @param {Box[]} found */
  reveal(frame, found) {
    if (this.found.isShown || !found.length) return;
    const { x, y, width } = found[this.found.index % found.length];
    const [left, top] = [(x + width / 2) * this.zoom, y * this.zoom];
    frame.scrollTo(left - frame.clientWidth / 2, top - frame.clientHeight / 2);
    this.found.isShown = true;
  }

  /** @param {HTMLElement} frame */
  measure({ scrollLeft, scrollTop, clientWidth, clientHeight }) {
    const [left, top] = [scrollLeft, scrollTop].map(
      (size) => Math.round(size / this.zoom) - BEYOND_THE_EDGE,
    );
    const [width, height] = [clientWidth, clientHeight].map(
      (size) => Math.round(size / this.zoom) + 2 * BEYOND_THE_EDGE,
    );
    const area = { left, top, width, height };
    if (JSON.stringify(area) !== JSON.stringify(this.area)) redraw();
    this.area = area;
  }
}

let view = new Viewpoint("");

/** @param {Workflow} workflow */
export function graphCard({ name }) {
  if (view.workflow !== name) view = new Viewpoint(name);
  const [cycles, setCycles] = filter("cycles");
  const [typed, type] = filter("search");
  const range = cycles === "all" ? { past: true } : { window: true };
  const { data: graph, error } = look("workflow.graph", { name, ...range });
  const layout = graph && view.layoutOf(graph);
  const found = layout ? view.search(layout, typed.trim().toLowerCase()) : [];
  const controls = [
    typed.trim() &&
      h(
        "span.hint",
        { "aria-live": "polite" },
        found.length ? `${(view.found.index % found.length) + 1} of ${found.length}` : "No match",
      ),
    searchBox("Find a task; Enter for the next", typed, type, {
      onkeydown: ({ key }) => key === "Enter" && view.findNext(),
    }),
    h(
      "label.actions",
      toggle("All cycles", cycles === "all", (on) => setCycles(on ? "all" : "")),
      "All cycles",
    ),
    iconButton("Zoom out", "minus", () => view.zoomBy(1 / ZOOM.step), REPEATS),
    iconButton("Zoom in", "plus", () => view.zoomBy(ZOOM.step), REPEATS),
  ];
  return card(
    "Graph",
    controls,
    graph && layout ? [familyBar(graph), frame(graph, layout, found)] : pending(error),
  );
}

/** @param {Graph} graph */
const familiesOf = ({ families }) => [...new Set(Object.values(families).flat())].sort();

/** @param {Graph} graph */
function familyBar(graph) {
  const chips = familiesOf(graph).map((family) => {
    const isFolded = Boolean(view.folded?.has(family));
    const about = { class: "chip", "aria-label": `Fold ${family}`, "aria-pressed": isFolded };
    return button(family, isFolded ? "plus" : "minus", () => view.flip(family), about);
  });
  return chips.length > 0 && h("div.families", h("span.hint", "Fold families"), chips);
}

/** @type {WeakMap<Instance[], Map<string, Instance>>} */
const indexes = new WeakMap();

/** The tasks from the graph's first cycle on, by id. @param {Graph} graph @returns {Map<string, Instance>} */
function tasksOf({ nodes }) {
  const since = nodes.length ? partsOf(nodes[0]).point : undefined;
  const args = { name: view.workflow, since };
  const items = look("workflow.tasks", args, { all: true, keep: true }).data?.items ?? [];
  const index = indexes.get(items) ?? new Map(items.map((task) => [task.id, task]));
  indexes.set(items, index);
  return index;
}

/** @param {Graph} graph @param {Layout} layout @param {Box[]} found */
function frame(graph, layout, found) {
  const [matches, toRerun] = [new Set(found), markedToRerun(view.workflow)];
  const marksOf = (/** @type {Box} */ box) => ({
    isFound: matches.has(box),
    isToRerun: box.members.some((id) => toRerun.has(id)),
  });
  const drawn = (/** @type {HTMLElement} */ element) => {
    view.reveal(element, found);
    view.measure(element);
  };
  const { left, top, width, height } = view.area;
  const tasks = tasksOf(graph);
  const boxes = layout.boxes.filter(
    ({ x, y, width: own }) => y > top && y < top + height && x + own > left && x < left + width,
  );
  const bands = layout.bands
    .filter((band) => band.y + band.height > top && band.y < top + height)
    .map(({ point, y, height }) =>
      h(
        "div.band",
        { key: point, style: { top: `${y}px`, height: `${height}px` } },
        h("h3", `Cycle ${point}`),
      ),
    );
  const size = { zoom: view.zoom, width: `${layout.width}px`, height: `${layout.height}px` };
  return h(
    "div.graph",
    { onscroll: ({ target }) => view.measure(target), drawn },
    h(
      "div.sheet",
      { style: size },
      bands,
      arrowLayer(layout.arrows, new Set(boxes), view.area, view.pointedAt),
      boxes.map((box) => boxButton(box, tasks, handlersOf(box), marksOf(box))),
    ),
  );
}

/** @param {Box} box @returns {Props} */
function handlersOf({ id, name, isFamily }) {
  const point = () => Object.assign(view, { pointedAt: id });
  const leave = () => Object.assign(view, { pointedAt: "" });
  return {
    onclick: () => (isFamily ? view.flip(name) : openTaskMenu(view.workflow, id)),
    ...{ onpointerenter: point, onfocus: point, onpointerleave: leave, onblur: leave },
  };
}
