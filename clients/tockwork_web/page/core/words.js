// Times, durations and counts for people.

const DAY = new Intl.DateTimeFormat("en-GB", {
  weekday: "short",
  day: "numeric",
  month: "short",
  timeZone: "UTC",
});
/** @type {Array<[string, number]>} */
const UNITS = [
  ["d", 86400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
];

/** A time as the clocks of its own offset show it, as "Fri 1 Jan 02:00". @param {string} time */
export function wallTime(time) {
  const day = DAY.format(new Date(time.slice(0, 10))).replace(",", "");
  const year = Number(time.slice(0, 4));
  const isNear = Math.abs(Date.parse(time) - Date.now()) < 180 * 86400e3;
  return `${day} ${isNear ? "" : `${year} `}${time.slice(11, 19).replace(/:00$/, "")}`;
}

/** A time on the browser's clock. @param {string} time */
export function localTime(time) {
  const date = new Date(time);
  return wallTime(new Date(date.getTime() - date.getTimezoneOffset() * 60e3).toISOString());
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 1) return `${Math.max(0, Math.round(seconds * 1000))} ms`;
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  const index = UNITS.findIndex(([, size]) => seconds >= size);
  const [[unit, size], smaller] = UNITS.slice(index);
  const rest = smaller ? Math.floor((seconds % size) / smaller[1]) : 0;
  return `${Math.floor(seconds / size)} ${unit}${rest ? ` ${rest} ${smaller[0]}` : ""}`;
}

const TIME = /\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?[+-]\d\d:\d\d/g;

/**
 * The Hub's sentences hold ISO times, since programs read them too. Here those are spelled out.
 * A schedule's times stay in its zone.
 * @param {string} text @param {{schedule?: string}} [about]
 */
export const withTimes = (text, { schedule } = {}) =>
  text.replace(TIME, (time) => (Date.parse(time) ? (schedule ? wallTime : localTime)(time) : time));

/** "in 3 h 5 min" or "2 min ago". @param {string} time */
export function fromNow(time) {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  if (Math.abs(seconds) < 60) return seconds > 1 ? "in under a minute" : "just now";
  const span = duration(Math.round(Math.abs(seconds) / 60) * 60);
  return seconds > 0 ? `in ${span}` : `${span} ago`;
}

/** @typedef {{started: string | null, ended: string | null, state?: string, outcome?: string, pending?: string | null}} Span */

/**
 * The seconds that something ran, or has run so far, if that is known. What is cancelled may have
 * ended in a wait, for a retry or in Slurm's queue.
 * @param {Span} span
 */
export function secondsOf({ started, ended, state, outcome, pending }) {
  const isRunning = state === "running" && !pending;
  if (!started || !(ended || isRunning) || (state ?? outcome) === "cancelled") return null;
  return ((ended ? Date.parse(ended) : Date.now()) - Date.parse(started)) / 1000;
}

/** @param {Span} span */
export function took(span) {
  const seconds = secondsOf(span);
  return seconds === null ? "" : duration(seconds);
}

/** @param {number} count @param {string} noun */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
