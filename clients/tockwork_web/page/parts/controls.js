// Buttons and labelled fields.

import { afterDrawing, h } from "../core/dom.js";
import { icon } from "./icons.js";

/** @typedef {import("./icons.js").Icon} Icon */
/** @typedef {Props & {id?: string, hint?: View, fault?: string, offers?: string[][]}} FieldProps */

/** @param {string} text @param {Icon | null} shape @param {Props["onclick"] & {}} onclick @param {Props} [props] */
export const button = (text, shape, onclick, props) =>
  h("button.button", { type: "button", key: text, onclick, ...props }, shape && icon(shape), text);

/** @param {string} label @param {Icon} shape @param {() => unknown} onclick @param {Props} [props] */
export const iconButton = (label, shape, onclick, props) =>
  h(
    "button.button.bare",
    { type: "button", "aria-label": label, title: label, onclick, ...props },
    icon(shape),
  );

/** The props of a button that is harmless to push again and again, so each quick push counts. */
export const REPEATS = { "data-repeats": true };

/** @param {string} text @param {boolean} isReady */
export const submitButton = (text, isReady) =>
  h("button.button.primary", { disabled: !isReady }, text);

/** @param {View[]} children */
export const actions = (...children) => h("div.actions", children);

/** @param {string} label @param {boolean} checked @param {(on: boolean) => unknown} set @param {Props} [props] */
export const toggle = (label, checked, set, props) =>
  h("input.switch", {
    type: "checkbox",
    "aria-label": label,
    checked,
    onchange: (event) => set(event.target.checked),
    ...props,
  });

/**
 * @param {string} label @param {string} value @param {(value: string) => unknown} set
 * @param {FieldProps} [props] `offers` are values with their descriptions; `rows` makes it a text area
 */
export function field(label, value, set, { offers, ...props } = {}) {
  const list = offers && `${idOf(label)}-offers`;
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return labelled(label, props.rows ? "textarea" : "input", {
    ...{ value, list, ...plain, ...props },
    oninput: ({ target }) => {
      // The first key may bring up the Save bar, over this field.
      afterDrawing(() => target.scrollIntoView({ block: "nearest" }));
      return set(target.value);
    },
    beside: offers && h("datalist", { id: list }, offers.map(option)),
  });
}

/**
 * @param {string} label @param {string} value @param {(value: string) => unknown} set
 * @param {string[][]} choices values with their texts @param {FieldProps} [props]
 */
export const select = (label, value, set, choices, props) =>
  labelled(
    label,
    "select",
    { value, onchange: (event) => set(event.target.value), ...props },
    choices.map(option),
  );

/** @param {string} placeholder @param {string} value @param {(value: string) => unknown} set @param {Props} [props] */
export const searchBox = (placeholder, value, set, props) =>
  h("input", {
    ...{ type: "search", "aria-label": "Search", maxlength: 200, placeholder, value, ...props },
    oninput: (event) => set(event.target.value),
  });

/** Links that choose what a page shows. @param {string} label @param {Array<[string, string, boolean]>} links */
export const tabs = (label, links) =>
  h(
    "nav.tabs",
    { "aria-label": label },
    links.map(([text, href, isHere]) => h("a", { href, "aria-current": isHere && "page" }, text)),
  );

/** @param {string[]} choice */
const option = ([value, text]) => h("option", { value }, text ?? value);

/** @param {string} label */
const idOf = (label) => `field-${encodeURIComponent(label)}`;

/** @param {string} label @param {string} tag @param {FieldProps & {beside?: View}} props @param {View} [inside] */
function labelled(label, tag, { hint, fault, beside, ...props }, inside) {
  const id = props.id ?? idOf(label);
  const note = fault || hint;
  const about = { "aria-invalid": Boolean(fault), "aria-describedby": note ? `${id}-note` : null };
  return h(
    "div.field",
    { key: label },
    h("label", { for: id }, label),
    h(tag, { id, ...about, ...props }, inside),
    beside,
    note &&
      h(fault ? "p.fault" : "p.hint", { id: `${id}-note`, role: fault ? "alert" : null }, note),
  );
}
