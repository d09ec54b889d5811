// When each schedule fires in the next 24 hours.

import { h } from "../core/dom.js";
import { look } from "../core/live.js";
import { href } from "../core/route.js";
import { counted, localTime } from "../core/words.js";
import { card, empty, pending } from "../parts/blocks.js";

const MOST_SCHEDULES = 25;
const HOUR = 3600e3;
const TITLE = "Next 24 hours";

/** @param {Result<"clockwork.status">} status */
export function timeline({ firing_node }) {
  if (!firing_node) {
    return card(TITLE, null, empty("pause", "Nothing will fire", "No node fires schedules now."));
  }
  const { data, error } = look("clockwork.upcoming", { hours: 24, limit: MOST_SCHEDULES });
  if (!data) return card(TITLE, null, pending(error));
  if (!data.items.length) {
    return card(
      TITLE,
      null,
      empty("clock", "Nothing is due", "Each coming firing shows here as a mark."),
    );
  }
  const now = Date.parse(data.now);
  const marks = hoursAfter(now).map((hour) =>
    h("span", { style: { left: place(hour.getTime(), now) } }, hour.toTimeString().slice(0, 5)),
  );
  return card(
    TITLE,
    h("span.hint", data.more ? `The ${MOST_SCHEDULES} that fire soonest` : "On your clock"),
    h(
      "div.timeline",
      h("div.lane", { "aria-hidden": true }, h("span"), h("div.hours", marks)),
      data.items.map((item) => lane(item, now)),
    ),
  );
}

/** @param {Item<"clockwork.upcoming">} schedule @param {number} now */
function lane({ name, words, times, count }, now) {
  const left = (/** @type {string} */ time) => ({ left: place(Date.parse(time), now) });
  const marks = times.map((time) => h("i", { title: localTime(time), style: left(time) }));
  const rest =
    count > times.length && h("b", { title: words, style: left(times[times.length - 1]) });
  return h(
    "div.lane",
    { key: name },
    h("a", { href: href("schedules", "show", name), title: name }, name),
    h("div.track", { role: "img", "aria-label": `Fires ${counted(count, "time")}` }, marks, rest),
  );
}

/** @param {number} time @param {number} now */
const place = (time, now) => `${((time - now) / (24 * HOUR)) * 100}%`;

/** Midnight, 06:00, noon and 18:00. @param {number} now */
function hoursAfter(now) {
  const start = new Date(now).setMinutes(0, 0, 0);
  const hours = Array.from({ length: 24 }, (_, index) => new Date(start + (index + 1) * HOUR));
  return hours.filter((hour) => hour.getHours() % 6 === 0);
}
