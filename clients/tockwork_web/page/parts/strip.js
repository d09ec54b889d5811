// A row of bars, each as high as a run took long, with the sign of how it ended.

import { h } from "../core/dom.js";
import { duration } from "../core/words.js";
import { shapeOf, toneOf } from "./states.js";

/** @typedef {{key: string | number, name: string, state: string, seconds: number | null}} Bar */

/** @param {string} label @param {Bar[]} bars oldest first @param {number} height in pixels */
export function strip(label, bars, height) {
  const longest = Math.max(0.001, ...bars.map(({ seconds }) => seconds ?? 0));
  const item = (/** @type {Bar} */ { key, name, state, seconds }) =>
    h(
      "li",
      {
        key,
        class: toneOf(state),
        title: `${name}: ${state}${seconds === null ? "" : `, ${duration(seconds)}`}`,
      },
      h("i", { style: { height: `${4 + ((height - 4) * (seconds ?? 0)) / longest}px` } }),
      shapeOf(state),
    );
  return h("ol.strip", { "aria-label": label }, bars.map(item));
}
