// One schedule: how it stands, what can be done to it, and its history.

import { h } from "../core/dom.js";
import { edits } from "../core/edits.js";
import { may } from "../core/hub.js";
import { look } from "../core/live.js";
import { go, goBeside, hrefBeside } from "../core/route.js";
import { counted, secondsOf, took, wallTime, withTimes } from "../core/words.js";
import { offers } from "../parts/advice.js";
import {
  banner,
  card,
  detail,
  empty,
  facts,
  jobLink,
  jsonBlock,
  padded,
  pending,
  twoLines,
} from "../parts/blocks.js";
import { actions, button, iconButton } from "../parts/controls.js";
import { act, askFirst, tell } from "../parts/overlays.js";
import { badge } from "../parts/states.js";
import { strip } from "../parts/strip.js";
import { paged, table } from "../parts/tables.js";
import { calendar } from "./calendar.js";
import { editor, focusRule } from "./editor.js";
import { optionFacts } from "./options.js";

const RUNS_IN_STRIP = 30;
const TROUBLES = ["broken", "not_firing", "job_waiting", "failed", "lost", "dropped", "overdue"];
const HAS_A_BUTTON = ["clockwork.fire", "clockwork.resume"];

/** @param {string} name */
export function scheduleDetail(name) {
  const { data: schedule, error } = look("clockwork.get", { name });
  const why = look("clockwork.why", { name }).data;
  const runs = history(name);
  if (!schedule)
    return detail(
      name,
      null,
      hrefBeside("schedules"),
      pending(error),
      error && offers(error.actions),
    );
  return [
    detail(
      name,
      [schedule.paused && badge("paused"), schedule.overdue && badge("overdue")],
      hrefBeside("schedules"),
      h("p", `${schedule.words} (${schedule.zone}), runs `, h("code", schedule.command)),
      schedule.skips.length > 0 && h("p", `It skips ${schedule.skips.map(wallTime).join(", ")}.`),
      may("operate") && controls(schedule),
      owner(name),
      why && standing(name, why),
    ),
    runs,
    may("operate") ? editor(schedule, schedule.zone) : definition(schedule),
  ];
}

/** @param {string} schedule @param {Result<"clockwork.why">} why */
function standing(schedule, { code, reason, advice, actions }) {
  const tone = TROUBLES.includes(code) ? "warn" : "calm";
  const sentences = [reason, advice].map((text) => withTimes(text, { schedule }));
  const others = actions.filter(({ task }) => !HAS_A_BUTTON.includes(task));
  return banner(tone, "How it stands", ...sentences, offers(others));
}

/** @param {string} name */
function owner(name) {
  const file = look("plan.owner", { kind: "schedule", name }).data?.owner;
  const warning = "The next apply of that file takes back what is saved here, so change it there.";
  return file && banner("calm", `The file "${file}" owns it`, warning);
}

/** While busy may hold a firing back, or skip it. @param {string} name */
async function fire(name) {
  const run = await act("clockwork.fire", { name });
  if (run?.outcome === "skipped") tell("warn", `Skipped: the last run of ${name} is still busy.`);
  else if (run?.outcome === "waiting") tell("good", `${name} starts when its last run ends.`);
  else if (run) tell("good", `Fired ${name}.`);
}

/** @param {string} name */
async function undo(name) {
  const result = await act("clockwork.undo", { name });
  if (!result) return;
  const what = result.undone === "put" ? "save" : result.undone;
  tell("good", `Took back the ${what} that was made on ${wallTime(result.undone_from)}.`);
  if (result.removed) leaveRemoved();
}

/** What was typed into its editor goes with it, unasked. */
function leaveRemoved() {
  edits.clear();
  goBeside("schedules");
}

/** @param {Schedule} schedule */
function controls({ name, paused, next }) {
  const remove = async () => {
    if (!(await act("clockwork.delete", { name }))) return;
    tell("good", `Deleted ${name}.`, [{ label: "Undo", task: "clockwork.undo", args: { name } }]);
    leaveRemoved();
  };
  const ask = () =>
    askFirst(
      `Delete ${name}?`,
      "It fires no more. A job that runs goes on to its end.",
      "Delete",
      remove,
    );
  const askToUndo = () =>
    askFirst(
      `Undo the last change to ${name}?`,
      "Its last save or skip is taken back. If that save made the schedule, it is removed.",
      "Undo",
      () => undo(name),
    );
  const skip = () =>
    next && act("clockwork.skip", { name, time: next }, `Skipped ${wallTime(next)}.`);
  return actions(
    button("Run now", "bolt", () => fire(name)),
    paused
      ? button("Resume", "play", () => act("clockwork.resume", { name }), { key: "pause" })
      : button("Pause", "pause", () => act("clockwork.pause", { name }), { key: "pause" }),
    button("Skip next", "skipped", skip, { disabled: !next }),
    button("Edit", "pencil", focusRule),
    button("Undo", "undo", askToUndo),
    iconButton("Delete", "trash", ask, { class: "danger" }),
  );
}

/** @param {Schedule} schedule */
function definition(schedule) {
  const { name, rule, skips, next, now } = schedule;
  return card(
    "Definition",
    null,
    padded(
      facts({
        Rule: h("code", schedule.rule),
        Zone: schedule.zone,
        ...optionFacts(schedule),
      }),
      calendar({ rule, schedule: name }, skips, next ?? now),
      schedule.hidden
        ? h("p.hint", `Only the ${schedule.role} role sees its arguments.`)
        : jsonBlock("Arguments", schedule.args),
    ),
  );
}

/** @param {string} name */
function history(name) {
  const { data, error, pager } = paged("clockwork.history", { name, limit: 10 }, { isSide: true });
  const recent = look("clockwork.history", { name, limit: RUNS_IN_STRIP }).data?.items;
  if (!data) return card("History", null, pending(error));
  if (!data.items.length) {
    return card(
      "History",
      null,
      empty("lines", "No runs yet", "Each firing shows here, with its outcome and its job."),
    );
  }
  const runs = table(
    "Runs",
    data.items,
    { key: (run) => run.number, props: opensItsJob, minor: ["Started", "Reason"] },
    {
      "Nominal time": nominalTime,
      Started: (run) =>
        run.started && twoLines(h("time", wallTime(run.started)), took(run) && `took ${took(run)}`),
      Reason: (run) => run.reason,
      Outcome: (run) => [twoLines(badge(run.outcome), run.note), offers(run.actions)],
      Job: (run) => jobLink(run.job),
    },
  );
  return card(
    "History",
    h("span.hint", `Times in ${data.zone}`),
    recent && strip("Recent outcomes and durations", recent.toReversed().map(barOf), 40),
    runs,
    pager,
  );
}

/** @param {Run} run */
const nominalTime = ({ nominal, through, count, reason, started }) => [
  twoLines(
    h("time", wallTime(nominal)),
    count > 1 && through && `${counted(count, "time")}, to ${wallTime(through)}`,
  ),
  h("div.hint.instead", started ? `${reason}, started ${wallTime(started)}` : reason),
];

/** @param {Run} run @returns {Props} */
function opensItsJob({ job }) {
  const open = () => job !== null && go("batch", "jobs", job);
  return { tabindex: 0, ondblclick: open, onkeydown: (event) => event.key === "Enter" && open() };
}

/** @param {Run} run */
const barOf = (run) => ({
  key: run.number,
  name: wallTime(run.nominal),
  state: run.outcome,
  seconds: secondsOf(run),
});
