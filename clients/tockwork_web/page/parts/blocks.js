// The blocks that pages are made of.

import { h } from "../core/dom.js";
import { prettyJson } from "../core/json.js";
import { href } from "../core/route.js";
import { fromNow, localTime } from "../core/words.js";
import { icon } from "./icons.js";

/** @param {View} title @param {View} about @param {View[]} controls */
export const pageHead = (title, about, ...controls) =>
  h("header.page-head", h("div", h("h1", title), h("p.hint", about)), h("div.actions", controls));

/** @param {string} title @param {View} controls @param {View[]} children */
export const card = (title, controls, ...children) =>
  h(
    "section.card",
    { "aria-label": title },
    h("header", h("h2", title), h("div.actions", controls)),
    children,
  );

/** @param {View[]} children */
export const padded = (...children) => h("div.padded", children);

/** A list, and beside it what is selected there. A phone shows only the latter. @param {View} list @param {View} side @param {boolean} isOpen */
export const split = (list, side, isOpen) =>
  h("div.split", { class: isOpen && "open" }, h("div.column", list), side && h("div.column", side));

/** The head of what is selected. @param {string} title @param {View} state @param {string} back @param {View[]} children */
export const detail = (title, state, back, ...children) =>
  h(
    "section.card.detail",
    { key: title, "aria-label": title, added: reveal },
    h(
      "header",
      h("h2", title),
      state,
      h("a.button.bare", { href: back, "aria-label": "Close", title: "Close" }, icon("close")),
    ),
    padded(children),
  );

/** @param {HTMLElement} element */
function reveal(element) {
  if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
}

/** @param {"busy" | "warn" | "bad" | "calm"} tone @param {string} title @param {View[]} text */
export const banner = (tone, title, ...text) =>
  h(
    "section.banner",
    { class: tone, "aria-label": title, "aria-live": "polite" },
    icon(tone === "warn" || tone === "bad" ? "warning" : "info"),
    h(
      "div",
      h("strong", title),
      text.map((each) => each && h("p", each)),
    ),
  );

/** @param {import("./icons.js").Icon} shape @param {string} title @param {View} text @param {View} [step] */
export const empty = (shape, title, text, step) =>
  h("div.empty", icon(shape), h("h3", title), h("p", text), step);

/** What stands in for an answer that has not come, or is a refusal. @param {Error} [error] */
export const pending = (error) =>
  error ? empty("warning", "This cannot be shown", error.message) : h("p.loading", "Loading…");

/** Names with their values; those without one are left out. @param {Record<string, View>} named */
export const facts = (named) =>
  h(
    "dl.facts",
    Object.entries(named).map(
      ([name, value]) => (value || value === 0) && h("div", h("dt", name), h("dd", value)),
    ),
  );

/** @param {string} label @param {number} used @param {number} most @param {string} text */
export const meter = (label, used, most, text) =>
  h(
    "div.meter",
    h("div", h("span", label), h("span.hint", text)),
    h("progress", { "aria-label": label, max: most || 1, value: String(used) }),
  );

/** @param {string} title @param {string} text */
export const codeBlock = (title, text) =>
  h("div", h("h3.text", title), text && h("pre.code", { tabindex: 0 }, text));

/** @param {string} title @param {unknown} value */
export const jsonBlock = (title, value) => codeBlock(title, prettyJson(value));

/** A task's id, whose line breaks after the cycle point. @param {string} id */
export const taskId = (id) => id.split(/(?<=\/)/).map((part) => [part, h("wbr")]);

/** @param {View} main @param {View} below */
export const twoLines = (main, below) => [h("div", main), below && h("div.hint", below)];

/** @param {string | null} time */
export const moment = (time) => time && h("time", { datetime: time, title: time }, localTime(time));

/** @param {string | null} time */
export const ago = (time) =>
  time && h("time", { datetime: time, title: localTime(time) }, fromNow(time));

/** @param {number | null} id */
export const planRunLink = (id) =>
  id !== null && h("a", { href: href("batch", "plans", id) }, `Run ${id}`);

/** @param {number | null} id */
export const jobLink = (id) => id !== null && h("a", { href: href("batch", "jobs", id) }, `#${id}`);
