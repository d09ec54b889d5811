// The Hub's sentences hold ISO times, since programs read them too. Here those are spelled out.

import { localTime, wallTime } from "../core/words.js";

const TIME = /\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?[+-]\d\d:\d\d/g;

/** A schedule's times stay in its zone. @param {string} text @param {{schedule?: string}} [about] */
export const withTimes = (text, { schedule } = {}) =>
  text.replace(TIME, (time) => (Date.parse(time) ? (schedule ? wallTime : localTime)(time) : time));
