// One schedule: how it stands, what can be done to it, and its history.

import { h } from "../core/dom.js";
import { edits } from "../core/edits.js";
import { may } from "../core/hub.js";
import { look } from "../core/live.js";
import { go, goBeside, hrefBeside } from "../core/route.js";
import { counted, secondsOf, took, wallTime } from "../core/words.js";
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
import { actions, button } from "../parts/controls.js";
import { act, askFirst, tell } from "../parts/overlays.js";
import { withTimes } from "../parts/prose.js";
import { badge, shapeOf, toneOf } from "../parts/states.js";
import { paged, table } from "../parts/tables.js";
import { MISSED, WHILE_BUSY } from "./draft.js";
import { editor, focusRule } from "./editor.js";

const RUNS_IN_STRIP = 30;
const TROUBLES = ["broken", "not_firing", "job_waiting", "failed", "lost", "dropped"];
const HAS_A_BUTTON = ["clockwork.fire", "clockwork.resume"];

/** @param {string} name */
export function scheduleDetail(name) {
  const { data: schedule, error } = look("clockwork.get", { name });
  const why = look("clockwork.why", { name }).data;
  const runs = history(name);
  if (!schedule) return detail(name, null, hrefBeside("schedules"), pending(error));
  return [
    detail(
      name,
      schedule.paused && badge("paused"),
      hrefBeside("schedules"),
      h("p", `${schedule.words} (${schedule.zone}), runs `, h("code", schedule.command)),
      may("operate") && controls(schedule),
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

/** While busy may hold a firing back, or skip it. @param {string} name */
async function fire(name) {
  const run = await act("clockwork.fire", { name });
  if (run?.outcome === "skipped") tell("warn", `Skipped: the last run of ${name} is still busy.`);
  else if (run?.outcome === "waiting") tell("good", `${name} starts when its last run ends.`);
  else if (run) tell("good", `Fired ${name}.`);
}

/** @param {Schedule} schedule */
function controls({ name, paused }) {
  const remove = async () => {
    if (!(await act("clockwork.delete", { name }, `Deleted ${name}.`))) return;
    edits.clear();
    goBeside("schedules");
  };
  const ask = () =>
    askFirst(
      `Delete ${name}?`,
      "It fires no more, and its history goes. A job that runs goes on to its end.",
      "Delete",
      remove,
    );
  return actions(
    button("Run now", "bolt", () => fire(name)),
    paused
      ? button("Resume", "play", () => act("clockwork.resume", { name }), { key: "pause" })
      : button("Pause", "pause", () => act("clockwork.pause", { name }), { key: "pause" }),
    button("Edit", "pencil", focusRule),
    button("Delete", "trash", ask, { class: "danger" }),
  );
}

/** @param {Schedule} schedule */
const definition = (schedule) =>
  card(
    "Definition",
    null,
    padded(
      facts({
        Rule: h("code", schedule.rule),
        Zone: schedule.zone,
        "While busy": WHILE_BUSY[schedule.while_busy],
        "Missed runs": MISSED[schedule.missed],
        "At most": schedule.at_most,
        Jitter: `${schedule.jitter} s`,
      }),
      schedule.hidden
        ? h("p.hint", `Only the ${schedule.role} role sees its arguments.`)
        : jsonBlock("Arguments", schedule.args),
    ),
  );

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
    recent && strip(recent),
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

/** A bar for each run, oldest first, as high as it took long. @param {Run[]} runs */
function strip(runs) {
  const longest = Math.max(0.001, ...runs.map((run) => secondsOf(run) ?? 0));
  const bars = runs.toReversed().map((run) =>
    h(
      "li",
      {
        key: run.number,
        class: toneOf(run.outcome),
        title: `${wallTime(run.nominal)}: ${run.outcome} ${took(run)}`,
      },
      h("i", { style: { height: `${4 + (36 * (secondsOf(run) ?? 0)) / longest}px` } }),
      shapeOf(run.outcome),
    ),
  );
  return h("ol.strip", { "aria-label": "Recent outcomes and durations" }, bars);
}
