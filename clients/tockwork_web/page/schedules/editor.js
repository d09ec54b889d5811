// The form for a new or a stored schedule.

import { h } from "../core/dom.js";
import { hasRole } from "../core/hub.js";
import { look } from "../core/live.js";
import { goBeside } from "../core/route.js";
import { fromNow, wallTime } from "../core/words.js";
import { card } from "../parts/blocks.js";
import { actions, button, field, select, submitButton } from "../parts/controls.js";
import { act } from "../parts/overlays.js";
import { dailyCard } from "./daily.js";
import { Draft, MISSED, WHILE_BUSY } from "./draft.js";

/** @typedef {import("./draft.js").Fields} Fields */

const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])].map((zone) => [
  zone,
  "",
]);

export const focusRule = () => document.getElementById("field-Rule")?.focus();

/** @param {Schedule | null} stored @param {string} zone */
export function editor(stored, zone) {
  const draft = new Draft(stored, zone);
  const { name, rule, command } = draft.fields;
  const preview = previewOf(draft, stored);
  const namesake = !stored && name.trim() ? look("clockwork.get", { name: name.trim() }) : null;
  const isFilled = [name, rule, command, draft.fields.zone].every((text) => text.trim());
  const isWhole = draft.isChanged && isFilled && !preview.error && !draft.argsFault;
  const { isSound, faults } = isWhole ? tryOut(draft) : { isSound: false, faults: {} };
  const isFree = !namesake || namesake.error?.kind === "not_found";
  const isInZone = preview.error?.field === "zone";
  const refusal =
    preview.error && `Refused (${preview.error.field ?? "rule"}): ${preview.error.message}`;
  const isBeingPaused = draft.fields.paused === "true" && !stored?.paused;
  const form = h(
    "form.padded",
    { key: `of ${draft.key}`, onsubmit: () => save(draft) },
    field("Name", ...bound(draft, "name"), {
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
      "div.fields",
      field("Rule", rule, (text) => typeRule(draft, text), {
        class: "mono",
        placeholder: "0 2 * * *",
        hint: "As 0 2 * * * or every(2).days.at(06:30)",
        fault: (!isInZone && refusal) || faults.rule,
      }),
      field("Zone", ...bound(draft, "zone"), { offers: ZONES, fault: isInZone ? refusal : "" }),
    ),
    h("div.fields", nextTimes(preview.data, draft), dailyCard(draft, preview)),
    workFields(draft, faults),
    latenessFields(draft, faults),
    faults.other && h("p.fault", { role: "alert" }, faults.other),
    actions(
      submitButton("Save", isSound && isFree),
      (draft.isChanged || !stored) && button("Cancel", null, () => leave(draft)),
      isBeingPaused && h("span.hint", "Saved like this, the schedule is paused."),
    ),
  );
  return card(stored ? "Edit schedule" : "New schedule", null, form);
}

/** @param {Draft} draft @param {keyof Fields} name @returns {[string, (value: string) => void]} */
const bound = (draft, name) => [draft.fields[name], (value) => draft.set(name, value)];

/** @typedef {Partial<Record<string, string>>} Faults by field */

const FIELDS_WITH_FAULTS = ["name", "rule", "command", "args", "jitter", "at_most"];

/** The Hub tries the put, and undoes it. @param {Draft} draft @returns {{isSound: boolean, faults: Faults}} */
function tryOut(draft) {
  const plan = [{ task: "clockwork.put", args: draft.asPut(), literal: true }];
  const { data, error, isCurrent } = look("plan.check", { plan }, { keep: true });
  const message = error?.message ?? data?.steps[0]?.error;
  const field = data?.faults[0]?.field?.match(/^args\.(\w+)/)?.[1] ?? "";
  const faults = message ? { [FIELDS_WITH_FAULTS.includes(field) ? field : "other"]: message } : {};
  return { isSound: isCurrent && !message, faults };
}

/** The Daily switch was about the rule that it stood beside. @param {Draft} draft @param {string} rule */
function typeRule(draft, rule) {
  draft.set("rule", rule);
  draft.set("paused", draft.base.paused);
}

/** @typedef {Result<"clockwork.preview">} Preview */

/** @param {Draft} draft @param {Schedule | null} stored @returns {ReturnType<typeof look<"clockwork.preview">>} */
function previewOf({ fields }, stored) {
  const [rule, zone] = [fields.rule.trim(), fields.zone.trim() || undefined];
  if (!rule) return { isCurrent: false };
  const isAsStored = rule === stored?.rule && zone === stored.zone;
  const from = stored ? { schedule: stored.name } : { anchor: "now" };
  const pauseEnds = fields.paused === "true" && stored?.paused_until;
  // A time at the very end of a pause fires. A rule that has finished is refused without `after`.
  const after = pauseEnds
    ? new Date(Date.parse(pauseEnds) - 1000).toISOString()
    : isAsStored && stored.finished
      ? new Date().toISOString()
      : undefined;
  return look("clockwork.preview", { rule, zone, after, ...from }, { keep: true });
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

/** @param {Draft} draft @param {Faults} faults */
function workFields(draft, faults) {
  const types = look("job.types", {}, { all: true }).data?.items ?? [];
  const offered = types.filter(({ role }) => hasRole(role));
  const command = draft.fields.command.trim();
  const type = types.find(({ name }) => name === command);
  const unknown =
    command &&
    types.length > 0 &&
    "This node has no such job type. Its jobs wait for a node that has.";
  const keys = Object.keys(type?.args?.properties ?? {}).join(", ");
  return [
    field("Command", ...bound(draft, "command"), {
      class: "mono",
      offers: offered.map(({ name, description }) => [name, description]),
      hint: type?.description || (!type && unknown) || "The batch job type that a firing submits.",
      fault: faults.command,
    }),
    field("Arguments", ...bound(draft, "args"), {
      class: "mono",
      rows: 3,
      placeholder: "{}",
      hint: keys
        ? `A JSON object. This job type takes: ${keys}.`
        : "A JSON object, if the job takes data.",
      fault: draft.argsFault || faults.args,
    }),
  ];
}

/** @param {Draft} draft @param {Faults} faults */
function latenessFields(draft, faults) {
  const number = { type: "number", required: true };
  return h(
    "div.fields",
    select("While busy", ...bound(draft, "while_busy"), Object.entries(WHILE_BUSY), {
      hint: "What a firing does while the last run goes on.",
    }),
    select("Missed runs", ...bound(draft, "missed"), Object.entries(MISSED), {
      hint: "What starts for the time that the Hub was off.",
    }),
    field("Jitter", ...bound(draft, "jitter"), {
      ...{ ...number, min: 0, step: "any", fault: faults.jitter },
      hint: "A random delay of up to this many seconds.",
    }),
    field("At most", ...bound(draft, "at_most"), {
      ...{ ...number, min: 1, disabled: draft.fields.missed !== "all", fault: faults.at_most },
      hint: "How many missed runs start.",
    }),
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
