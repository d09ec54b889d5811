// A workflow's tasks and its events, as tables.

import { h } from "../core/dom.js";
import { filter } from "../core/route.js";
import { took, withTimes } from "../core/words.js";
import { card, empty, jobLink, moment, pending, taskId, twoLines } from "../parts/blocks.js";
import { actions, searchBox, select } from "../parts/controls.js";
import { badge } from "../parts/states.js";
import { paged, selectable, table } from "../parts/tables.js";
import { markedToRerun } from "./rerun.js";
import { openTaskMenu } from "./task-menu.js";

const STATES = [
  "waiting",
  "submitted",
  "running",
  "succeeded",
  "failed",
  "submit-failed",
  "expired",
];

/** @param {Workflow} workflow */
export function tasksCard({ name }) {
  const [show, setShow] = filter("show");
  const [typed, type] = filter("search");
  const state = /** @type {Instance["state"] | undefined} */ (STATES.find((each) => each === show));
  const args = { name, state, active: show === "active", search: typed.trim() || undefined };
  const { data, error, pager } = paged("workflow.tasks", args);
  const choices = [["", "All tasks"], ["active", "Active tasks"], ...STATES.map((each) => [each])];
  const rows = data?.items.length
    ? taskTable(name, data.items, markedToRerun(name))
    : empty(
        "graph",
        show || typed ? "No task matches" : "No tasks to show",
        "A task is listed once the workflow, playing, has come to it.",
      );
  const controls = [searchBox("Search names", typed, type), select("Show", show, setShow, choices)];
  return card("Tasks", controls, data ? rows : pending(error), pager);
}

/** @param {string} workflow @param {Instance[]} tasks @param {Set<string>} toRerun */
const taskTable = (workflow, tasks, toRerun) =>
  table(
    "Tasks",
    tasks,
    {
      key: ({ id }) => id,
      props: () => selectable(),
      minor: ["Try", "Started", "Job"],
    },
    {
      Task: ({ id }) =>
        h(
          "button.button.plain",
          { "aria-label": id, onclick: () => openTaskMenu(workflow, id) },
          h("span", taskId(id)),
        ),
      State: ({ id, state, held, error, waits_for }) =>
        twoLines(
          actions(
            badge(state),
            held && badge("held"),
            toRerun.has(id) && badge("submitted", "would run again"),
          ),
          error ?? (waits_for && `for ${withTimes(waits_for)}`),
        ),
      Try: (task) => task.try,
      Started: (task) => twoLines(moment(task.started), took(task)),
      Job: (task) => jobLink(task.job),
    },
  );

/** @param {Workflow} workflow */
export function eventsCard({ name, owed }) {
  const { data, error, pager } = paged("workflow.events", { name, newest_first: true, limit: 50 });
  const rows = data?.items.length
    ? eventTable(data.items)
    : empty("lines", "Nothing has happened yet", "Once it plays, each step is recorded here.");
  const left = owed?.count && badge("waiting", `Handlers and mails to do: ${owed.count}`);
  return card(
    "Events",
    [left || null, h("span.hint", "Newest first")],
    data ? rows : pending(error),
    pager,
  );
}

/** What went wrong stands out from the steps that went well. @param {string} event */
function eventName(event) {
  if (/(^| )failed$|^abort$/.test(event)) return badge("failed", event);
  return /(^| )(stall|stranded|timeout|late|retry|warning|critical)$/.test(event)
    ? badge("stalled", event)
    : h("span.name", event);
}

/** @param {Array<Item<"workflow.events">>} events */
const eventTable = (events) =>
  table(
    "Events",
    events,
    { key: (event) => events.indexOf(event), minor: ["Time", "Job"] },
    {
      Time: ({ time }) => moment(time),
      Event: ({ time, event, id, message }) => [
        twoLines([id && taskId(id), " ", eventName(event)], message && withTimes(message)),
        h("div.hint.instead", moment(time)),
      ],
      Job: ({ job }) => jobLink(job),
    },
  );
