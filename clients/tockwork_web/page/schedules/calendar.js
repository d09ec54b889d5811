// A month of a rule: the days on which it fires, and those that it leaves out.

import { h } from "../core/dom.js";
import { look } from "../core/live.js";
import { query, setQuery } from "../core/route.js";
import { counted } from "../core/words.js";
import { actions, iconButton, REPEATS } from "../parts/controls.js";

/** @typedef {NonNullable<Result<"clockwork.preview">["days"]>[number]} Day */

const KEY = "side.month";
const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const MONTH = new Intl.DateTimeFormat("en-GB", { month: "long", year: "numeric", timeZone: "UTC" });
const LEFT_OUT = {
  holiday: "a holiday",
  excepted: "excepted",
  not_chosen: "not a chosen day or hour",
  before_start: "before the start",
  after_end: "after the end",
};

/**
 * @param {Args<"clockwork.preview">} rule @param {string[]} skips
 * @param {string} next the time in whose month it opens
 */
export function calendar(rule, skips, next) {
  const month =
    query()
      .get(KEY)
      ?.match(/^\d{4}-(0[1-9]|1[0-2])$/)?.[0] ?? next.slice(0, 7);
  const { data } = look("clockwork.preview", { ...rule, month }, { keep: true, purpose: "month" });
  const days = data?.days ?? [];
  const [first, today] = [new Date(days[0]?.date ?? month), data?.now.slice(0, 10)];
  const turn = (/** @type {number} */ months) => {
    const date = new Date(month);
    date.setUTCMonth(date.getUTCMonth() + months);
    setQuery({ [KEY]: [date.toISOString().slice(0, 7)] });
  };
  return h(
    "section.inset",
    { "aria-label": "Calendar" },
    h(
      "header",
      h("h3", { "aria-live": "polite" }, MONTH.format(first)),
      actions(
        iconButton("Previous month", "left", () => turn(-1), REPEATS),
        iconButton("Next month", "right", () => turn(1), REPEATS),
      ),
    ),
    h(
      "div.week.hint",
      { "aria-hidden": true },
      WEEKDAYS.map((name) => h("span", name)),
    ),
    h(
      "ol.month",
      { style: { "--first": first.getUTCDay() || 7 } },
      days.map((day) => cell(day, day.date === today, skips)),
    ),
    days.map(({ date, holiday }) => holiday && h("p.hint", `${Number(date.slice(8))}: ${holiday}`)),
  );
}

/** @param {Day} day @param {boolean} isToday @param {string[]} skips */
function cell({ date, count, first, left_out, holiday }, isToday, skips) {
  const isSkipped = skips.some((time) => time.startsWith(date));
  const cause = isSkipped ? "skipped" : (holiday ?? (left_out && LEFT_OUT[left_out]));
  const times = count === 1 ? first?.slice(11, 16) : `${count.toLocaleString("en")}×`;
  const meaning = count ? counted(count, "time") : cause ? `left out, ${cause}` : "no time";
  return h(
    "li",
    {
      key: date,
      class: count ? "fires" : cause && "left-out warn",
      "aria-current": isToday && "date",
      "aria-label": `${date}: ${meaning}`,
      title: `${date}: ${meaning}`,
    },
    h("b", Number(date.slice(8))),
    h("small", count ? times : cause),
  );
}
