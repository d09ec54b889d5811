// The form for a new or a stored schedule.

import { h } from "../core/dom.js";
import { look } from "../core/live.js";
import { goBeside } from "../core/route.js";
import { fromNow, wallTime } from "../core/words.js";
import { card } from "../parts/blocks.js";
import { button, field, submitButton } from "../parts/controls.js";
import { act } from "../parts/overlays.js";
import { calendar } from "./calendar.js";
import { dailyCard } from "./daily.js";
import { Draft } from "./draft.js";
import { optionFields } from "./options.js";
import { workFields } from "./work.js";

/** @typedef {import("./draft.js").Faults} Faults */

const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])].map((zone) => [
  zone,
  "",
]);

/** @type {Faults} */
const NO_FAULTS = {};

export const focusRule = () => document.getElementById("field-Rule")?.focus();

/** @param {Schedule | null} stored @param {string} zone */
export function editor(stored, zone) {
  const draft = new Draft(stored, zone);
  const { name, rule, command } = draft.fields;
  const preview = previewOf(draft);
  const namesake = !stored && name.trim() ? look("clockwork.get", { name: name.trim() }) : null;
  const isFilled = [name, rule, command, draft.fields.zone].every((text) => text.trim());
  const isWhole = draft.isChanged && isFilled && !preview.error && !draft.argsFault;
  const { isSound, faults } = isWhole ? tryOut(draft) : { isSound: false, faults: NO_FAULTS };
  const isFree = !namesake || namesake.error?.kind === "not_found";
  const isInZone = preview.error?.field === "zone";
  const refusal =
    preview.error && `Refused (${preview.error.field ?? "rule"}): ${preview.error.message}`;
  const isBeingPaused = draft.fields.paused === "true" && !stored?.paused;
  const form = h(
    "form.padded",
    { key: `of ${draft.key}`, onsubmit: () => save(draft) },
    field("Name", ...draft.bound("name"), {
      readonly: Boolean(stored),
      placeholder: "Nightly audit",
      added: (input) => stored || input.focus(),
      fault: namesake?.data
        ? "A schedule has this name already."
        : isFree
          ? faults.name
          : namesake?.error?.message,
    }),
    h(
      "div.fields.rule",
      field("Rule", rule, (text) => typeRule(draft, text), {
        class: "mono",
        placeholder: "0 2 * * *",
        hint: "As 0 2 * * * or every(2).days.at(06:30)",
        fault: (!isInZone && refusal) || faults.rule,
      }),
      field("Zone", ...draft.bound("zone"), { offers: ZONES, fault: isInZone ? refusal : "" }),
    ),
    h("div.fields", nextTimes(preview.data, draft), dailyCard(draft, preview)),
    rule.trim() &&
      preview.data &&
      calendar(ruleOf(draft), stored?.skips ?? [], preview.data.times[0] ?? preview.data.now),
    workFields(draft, faults),
    optionFields(draft, faults),
    faults.other && h("p.fault", { role: "alert" }, faults.other),
    h(
      "div.actions",
      { class: draft.isChanged && "unsaved" },
      submitButton("Save", isSound && isFree),
      (draft.isChanged || !stored) && button("Cancel", null, () => leave(draft)),
      isBeingPaused && h("span.hint", "Saved like this, the schedule is paused."),
    ),
  );
  return card(stored ? "Edit schedule" : "New schedule", null, form);
}

/** The Hub tries the put, and undoes it. @param {Draft} draft @returns {{isSound: boolean, faults: Faults}} */
function tryOut(draft) {
  const plan = [{ task: "clockwork.put", args: draft.asPut(), literal: true }];
  const { data, error, isCurrent } = look("plan.check", { plan }, { keep: true });
  const message = error?.message ?? data?.steps[0]?.error;
  const [, key, argument] = data?.faults[0]?.field?.match(/^args\.(\w+)\.?(.*)/) ?? [];
  const hasField = key in draft.fields && key !== "zone" && key !== "paused";
  const faults = message ? { [hasField ? key : "other"]: message, argument } : NO_FAULTS;
  return { isSound: isCurrent && !message, faults };
}

/** The Daily switch was about the rule that it stood beside. @param {Draft} draft @param {string} rule */
function typeRule(draft, rule) {
  draft.set("rule", rule);
  draft.set("paused", draft.base.paused);
}

/** @typedef {Result<"clockwork.preview">} Preview */

/** The rule as a put would store it. @param {Draft} draft */
const ruleOf = ({ fields, stored }) => ({
  rule: fields.rule.trim(),
  zone: fields.zone.trim() || undefined,
  ...(stored ? { schedule: stored.name } : { anchor: "now" }),
});

/** @param {Draft} draft @returns {ReturnType<typeof look<"clockwork.preview">>} */
function previewOf(draft) {
  const { fields, stored } = draft;
  const asked = ruleOf(draft);
  if (!asked.rule) return { isCurrent: false };
  const isAsStored = asked.rule === stored?.rule && asked.zone === stored.zone;
  const pauseEnds = fields.paused === "true" && stored?.paused_until;
  // A time at the very end of a pause fires. A rule that has finished is refused without `after`.
  const after = pauseEnds
    ? new Date(Date.parse(pauseEnds) - 1000).toISOString()
    : isAsStored && stored.finished
      ? new Date().toISOString()
      : undefined;
  return look("clockwork.preview", { ...asked, after }, { keep: true });
}

/** @param {Preview | undefined} preview @param {Draft} draft */
function nextTimes(preview, { fields, stored }) {
  const until = fields.paused === "true" && stored?.paused_until;
  const isOff = fields.paused === "true" && !until;
  const item = (/** @type {string} */ time) =>
    h("li", h("time", { datetime: time }, wallTime(time)), h("span.hint", fromNow(time)));
  return h(
    "section.inset",
    { "aria-label": "Next 5 times" },
    h("h3", "Next 5 times"),
    h("p.hint", preview?.words ?? "They show here once the rule can be read."),
    until && h("p.hint", `It is paused until ${wallTime(until)}.`),
    isOff ? h("p.times", "None, while it is paused.") : h("ol.times", preview?.times.map(item)),
  );
}

/** @param {Draft} draft */
async function save(draft) {
  const [put, typed] = [draft.asPut(), JSON.stringify(draft.fields)];
  const saved = await act("clockwork.put", put, `Saved ${put.name}.`);
  if (!saved) return;
  const hasTypedOn = JSON.stringify(draft.fields) !== typed;
  if (!hasTypedOn || !draft.key) draft.discard();
  if (!draft.key) goBeside("schedules", "show", saved.name);
}

/** @param {Draft} draft */
function leave(draft) {
  draft.discard();
  if (!draft.key) goBeside("schedules");
}
