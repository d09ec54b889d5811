// Tables, and paging through a task that lists.

import { h } from "../core/dom.js";
import { look } from "../core/live.js";
import { button } from "./controls.js";

/**
 * @template Row
 * @typedef {object} Rows
 * @property {(row: Row) => string | number} key
 * @property {(row: Row) => Props} [props]
 * @property {string[]} [minor] the columns to leave out where there is little room
 */

/**
 * @template Row
 * @param {string} label @param {Row[]} rows @param {Rows<Row>} options
 * @param {Record<string, (row: Row) => View>} columns by heading
 */
export function table(label, rows, { key, props, minor = [] }, columns) {
  const classOf = (/** @type {string} */ name) => minor.includes(name) && "minor";
  const cells = (/** @type {Row} */ row) =>
    Object.entries(columns).map(([name, cell]) => h("td", { class: classOf(name) }, cell(row)));
  const heads = Object.keys(columns).map((name) => h("th", { class: classOf(name) }, name));
  return h(
    "div.table",
    h(
      "table",
      { "aria-label": label, onkeydown: moveFocus },
      h("thead", h("tr", heads)),
      h(
        "tbody",
        rows.map((row) => h("tr", { key: key(row), ...props?.(row) }, cells(row))),
      ),
    ),
  );
}

/** A row that a click anywhere selects. @param {boolean} isSelected @param {() => unknown} choose @returns {Props} */
export const selectable = (isSelected, choose) => ({
  class: "selectable",
  "aria-current": isSelected,
  onclick: (event) => event.target.closest("a, button, input") || choose(),
});

/** @param {Happening} event */
function moveFocus(event) {
  const row = event.target.closest("tr");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[
    event.key
  ];
  const target = next?.matches("[tabindex]") ? next : next?.querySelector("a, button");
  if (target instanceof HTMLElement) {
    event.preventDefault();
    target.focus();
  }
}

/** By task, the cursors that led to the page on show. @type {Map<string, {of: string, cursors: string[]}>} */
const trails = new Map();

/**
 * One page of a list, and the buttons that lead to its neighbours.
 * @template {Listing | "plan.get"} T
 * @param {T} task @param {Args<T>} args @param {import("../core/live.js").Options} [options]
 */
export function paged(task, args, options) {
  const of = JSON.stringify(args);
  const trail = trails.get(task);
  const cursors = trail?.of === of ? trail.cursors : [];
  trails.set(task, { of, cursors });
  const keep = options?.keep || cursors.length > 0;
  const answer = look(task, { ...args, cursor: cursors.at(-1) }, { ...options, keep });
  const next = answer.data?.next;
  const forward = () => answer.isCurrent && next && cursors.at(-1) !== next && cursors.push(next);
  const pager =
    (next || cursors.length > 0) &&
    h(
      "footer.pager",
      h("span.hint", `Page ${cursors.length + 1}`),
      button("Previous", null, () => cursors.pop(), { disabled: !cursors.length }),
      button("Next", null, forward, { disabled: !next }),
    );
  return { ...answer, pager };
}
