// Tables, and paging through a task that lists.

import { h, redraw } from "../core/dom.js";
import { look } from "../core/live.js";
import { query, setQuery } from "../core/route.js";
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

/** A row where a click anywhere does what its first link or button does. @returns {Props} */
export const selectable = (isSelected = false) => ({
  class: "selectable",
  "aria-current": isSelected,
  onclick: ({ target }) => {
    const first = target.closest("tr")?.querySelector("a, button");
    if (first instanceof HTMLElement && !target.closest("a, button, input")) first.click();
  },
});

/** @param {ElementEvent} event */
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

/**
 * One page of a list, and the buttons that lead to its neighbours. The URL has the cursors that led there.
 * @template {Listing | "plan.get"} T
 * @param {T} task @param {Args<T>} args
 * @param {import("../core/live.js").Options & {isSide?: boolean}} [options] `isSide`: it is not the page's main list
 */
export function paged(task, args, options) {
  const key = options?.isSide ? "side.after" : "after";
  const cursors = query().getAll(key);
  const keep = options?.keep || cursors.length > 0;
  const answer = look(task, { ...args, cursor: cursors.at(-1) }, { ...options, keep });
  const { items, next } = /** @type {{items?: unknown[], next?: string | null}} */ (
    answer.data ?? {}
  );
  if (answer.isCurrent && cursors.length > 0 && items?.length === 0 && !next) {
    setQuery({ [key]: cursors.slice(0, -1) }); // its rows are gone, which says nothing of the others
    redraw();
    return { ...answer, data: undefined, pager: null };
  }
  const turnTo = (/** @type {string[]} */ trail) => setQuery({ [key]: trail }, "pushState");
  const forward = () => answer.isCurrent && next && turnTo([...cursors, next]);
  const pager =
    (next || cursors.length > 0) &&
    h(
      "footer.pager",
      h("span.hint", `Page ${cursors.length + 1}`),
      button("Previous", null, () => turnTo(cursors.slice(0, -1)), { disabled: !cursors.length }),
      button("Next", null, forward, { disabled: !next }),
    );
  return { ...answer, pager };
}
