// A state has a colour, a shape and its name, so that none depends on colour alone.

import { h } from "../core/dom.js";
import { icon } from "./icons.js";

/** @type {Record<string, [tone: string, shape: import("./icons.js").Icon]>} */
const LOOKS = {
  succeeded: ["good", "done"],
  completed: ["good", "done"],
  up: ["good", "done"],
  sent: ["good", "done"],
  approved: ["good", "done"],
  running: ["busy", "running"],
  submitted: ["busy", "sent"],
  failed: ["bad", "failed"],
  "submit-failed": ["bad", "barred"],
  aborted: ["bad", "failed"],
  down: ["bad", "failed"],
  lost: ["bad", "warning"],
  stalled: ["warn", "warning"],
  overdue: ["warn", "clock"],
  dropped: ["warn", "warning"],
  paused: ["warn", "pause"],
  held: ["warn", "pause"],
  stopping: ["warn", "stop"],
  condemned: ["warn", "barred"],
  queued: ["calm", "clock"],
  pending: ["calm", "clock"],
  waiting: ["calm", "clock"],
  stopped: ["calm", "stop"],
  cancelled: ["calm", "barred"],
  rejected: ["calm", "barred"],
  removed: ["calm", "barred"],
  skipped: ["calm", "skipped"],
  expired: ["calm", "skipped"],
};

/** @param {string} state */
export const toneOf = (state) => LOOKS[state]?.[0] ?? "calm";

/** @param {string} state */
export const shapeOf = (state) => icon(LOOKS[state]?.[1] ?? "ring");

/** @param {string} state @param {string} [text] */
export const badge = (state, text = state) =>
  h("span.badge", { class: toneOf(state) }, shapeOf(state), text);
