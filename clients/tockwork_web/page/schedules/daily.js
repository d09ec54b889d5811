// The Daily card: another way to write a rule that fires at one time each day.

import { h } from "../core/dom.js";
import { field, toggle } from "../parts/controls.js";

/** @typedef {import("./draft.js").Draft} Draft */

const FIRST_TIME = "02:00";

/** What was last typed here, which stands for as long as the rule is the one that it made. */
let typed = { time: "", rule: "" };

/** @param {Draft} draft @param {{data?: Result<"clockwork.preview">, error?: Error}} preview */
export function dailyCard(draft, { data, error }) {
  const { rule, paused } = draft.fields;
  const isOwn = rule === typed.rule && rule !== "";
  const isDaily = isOwn || Boolean(data?.daily);
  const disabled = !isDaily && rule.trim() !== "";
  const isOn = isDaily && paused === "false";
  const turn = (/** @type {boolean} */ on) => {
    if (!isDaily) setTime(draft, FIRST_TIME);
    draft.set("paused", String(!on));
  };
  const time = isOwn ? typed.time : (data?.daily ?? "");
  return h(
    "section.inset",
    { "aria-label": "Daily" },
    h("header", h("h3", "Daily"), toggle("Fire daily", isOn, turn, { role: "switch", disabled })),
    field("Time", time, (text) => setTime(draft, text), {
      type: "time",
      step: time.length > 5 ? 1 : 60,
      disabled,
      hint: disabled ? whyReadOnly(data, error) : meaning(isDaily, isOn),
    }),
  );
}

/** @param {boolean} isDaily @param {boolean} isOn */
function meaning(isDaily, isOn) {
  if (!isDaily) return "Switch on, or choose a time, to fire once each day.";
  return isOn ? "The rule changes with this time." : "Off: the schedule does not fire.";
}

/** @param {Result<"clockwork.preview"> | undefined} preview @param {Error | undefined} error */
function whyReadOnly(preview, error) {
  const why =
    error || !preview ? "the rule cannot be read" : `“${preview.words}” is not one time each day`;
  return `Read-only: ${why}. Change it in the rule field.`;
}

/** The rule keeps its syntax. A half-typed time is "", and leaves it alone. @param {Draft} draft @param {string} time */
function setTime(draft, time) {
  const [hour, minute, second] = time.split(":").map(Number);
  const isEvery = second > 0 || /^\s*every\s*\(/i.test(draft.fields.rule);
  if (time) draft.set("rule", isEvery ? `every(1).days.at(${time})` : `${minute} ${hour} * * *`);
  typed = { time, rule: draft.fields.rule };
}
