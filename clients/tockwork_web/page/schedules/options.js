// A schedule's options: what happens to late runs, retries and time limits, and alerts.

import { h } from "../core/dom.js";
import { look } from "../core/live.js";
import { duration } from "../core/words.js";
import { field, select, toggle } from "../parts/controls.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {import("./draft.js").Faults} Faults */
/** @typedef {import("./draft.js").Fields} Fields */

const WHILE_BUSY = {
  wait: "Wait for the last run",
  skip: "Skip while busy",
  parallel: "Run in parallel",
  replace: "Cancel the last run",
};
const MISSED = { all: "All missed runs", once: "Once", none: "None" };
const NOTIFY_ON = {
  failure: "On failure",
  output: "If there is any",
  change: "If it has changed",
  always: "Always",
};

/** @param {Draft} draft @param {Faults} faults */
export function optionFields(draft, faults) {
  /** @param {string} label @param {keyof Fields} key @param {string} hint @param {Props} props */
  const number = (label, key, hint, props) =>
    field(label, ...draft.bound(key), {
      type: "number",
      min: 0,
      hint,
      fault: faults[key],
      ...props,
    });
  /** @param {string} label @param {keyof Fields} key @param {string} hint @param {string} placeholder */
  const seconds = (label, key, hint, placeholder) => {
    const given = Number(draft.fields[key]);
    const spelled = given >= 60 ? ` That is ${duration(given)}.` : "";
    return number(label, key, hint + spelled, { step: "any", placeholder });
  };
  /** @param {string} label @param {keyof Fields} key @param {string} hint @param {Record<string, string>} texts */
  const choice = (label, key, hint, texts) =>
    select(label, ...draft.bound(key), Object.entries(texts), { hint, fault: faults[key] });
  return [
    group("Late runs", [
      choice(
        "While busy",
        "while_busy",
        "What a firing does while the last run goes on.",
        WHILE_BUSY,
      ),
      choice("Missed runs", "missed", "What starts for the time that the Hub was off.", MISSED),
      number("Jitter", "jitter", "A random delay of up to this many seconds.", {
        step: "any",
        required: true,
      }),
      number("At most", "at_most", "How many missed runs start.", {
        min: 1,
        required: true,
        disabled: draft.fields.missed !== "all",
      }),
    ]),
    group("Retries and time limit", [
      number("Retries", "retries", "More tries after a failure.", { placeholder: "0" }),
      seconds(
        "Retry delay",
        "retry_delay",
        "Seconds before the first. Each later wait doubles.",
        "Default",
      ),
      seconds("Time limit", "timeout", "Seconds after which a try is ended.", "None"),
    ]),
    group("Alerts", [
      seconds(
        "Warn after",
        "warn_after",
        "Tell of a run that lasts this many seconds.",
        "Far longer than usual",
      ),
      seconds(
        "Success within",
        "success_within",
        "Tell when no run has succeeded for this many seconds.",
        "Never",
      ),
      choice(
        "Send output",
        "notify_on",
        "When a run's output is sent. Failures always are.",
        NOTIFY_ON,
      ),
      notifierSwitches(draft, faults),
    ]),
  ];
}

/** @param {string} title @param {View[]} fields */
const group = (title, fields) =>
  h("section.group", { "aria-label": title }, h("h3", title), h("div.fields", fields));

/** With all switched on, those that are added later are told too. @param {Draft} draft @param {Faults} faults */
function notifierSwitches(draft, faults) {
  const known =
    look("notifier.list", { all: true }, { all: true }).data?.items.map(({ name }) => name) ?? [];
  /** @type {string[]} */
  const chosen = draft.fields.notify ? JSON.parse(draft.fields.notify) : known;
  const names = [...new Set([...known, ...(draft.stored?.notify ?? [])])];
  const set = (/** @type {string} */ name, /** @type {boolean} */ on) => {
    const now = names.filter((each) => (each === name ? on : chosen.includes(each)));
    draft.set("notify", `${now}` === `${known}` ? "" : JSON.stringify(now));
  };
  return h(
    "div.field",
    { role: "group", "aria-label": "Tell" },
    h("label", "Tell"),
    names.map((name) =>
      h(
        "label.actions",
        toggle(name, chosen.includes(name), (on) => set(name, on)),
        name,
      ),
    ),
    faults.notify
      ? h("p.fault", { role: "alert" }, faults.notify)
      : h(
          "p.hint",
          known.length
            ? "The Inbox is always told."
            : "Only the Inbox. Notifiers are added in Settings.",
        ),
  );
}

/** The same, for those who may only look. @param {Schedule} schedule */
export function optionFacts(schedule) {
  const span = (/** @type {number | null} */ seconds) => (seconds ? duration(seconds) : null);
  return {
    "While busy": WHILE_BUSY[schedule.while_busy],
    "Missed runs": MISSED[schedule.missed],
    "At most": schedule.at_most,
    Jitter: `${schedule.jitter} s`,
    Retries: schedule.retries,
    "Retry delay": schedule.retries > 0 && span(schedule.retry_delay),
    "Time limit": span(schedule.timeout),
    "Warn after": span(schedule.warn_after),
    "Success within": span(schedule.success_within),
    "Send output": NOTIFY_ON[schedule.notify_on],
    Tell: schedule.notify && (schedule.notify.join(", ") || "Only the Inbox"),
  };
}
