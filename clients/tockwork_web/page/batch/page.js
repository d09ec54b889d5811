// The Batch page: jobs with their filters, the queues, and plan runs.

import { h } from "../core/dom.js";
import { look } from "../core/live.js";
import { filter, href, hrefBeside } from "../core/route.js";
import { took } from "../core/words.js";
import { ago, card, empty, pageHead, pending, split, taskId, twoLines } from "../parts/blocks.js";
import { field, searchBox, select, tabs } from "../parts/controls.js";
import { badge } from "../parts/states.js";
import { paged, selectable, table } from "../parts/tables.js";
import { jobDetail } from "./job.js";
import { planRuns } from "./plans.js";
import { queues } from "./queues.js";

const STATES = ["queued", "running", "succeeded", "failed", "cancelled", "lost"];

const FILTERS = ["search", "state", "command", "queue"];
const TIMES = ["since", "until"];

/** @param {string[]} path */
export function batchPage([view, id]) {
  const isPlans = view === "plans";
  const selected = id ? Number(id) : undefined;
  return [
    pageHead(
      "Batch",
      "Every job, whoever started it",
      tabs("Batch", [
        ["Jobs", href("batch"), !isPlans],
        ["Plan runs", href("batch", "plans"), isPlans],
      ]),
    ),
    isPlans
      ? planRuns(selected)
      : split(jobs(selected), id ? jobDetail(Number(id)) : queues(), Boolean(id)),
  ];
}

/** @param {number | undefined} selected */
function jobs(selected) {
  const given = FILTERS.map((name) => [name, filter(name)[0].trim()]);
  const times = TIMES.map((name) => [name, instantOf(filter(name)[0], name === "until")]);
  const args = Object.fromEntries([...given, ...times].filter(([, text]) => text));
  const { data, error, pager } = paged("job.list", { ...args, limit: 50 }, { keep: true });
  const rows = data?.items.length
    ? jobTable(data.items, selected)
    : none(Object.keys(args).length > 0, Boolean(data?.next));
  return card(
    "Jobs",
    searchBox("Search numbers, names, text", ...filter("search")),
    filterBar(),
    data ? rows : pending(error),
    pager,
  );
}

/** A minute on the browser's clock, as its first or its last second. @param {string} minute @param {boolean} isEnd */
const instantOf = (minute, isEnd) => new Date(Date.parse(minute) + (isEnd ? 59_000 : 0)).toJSON();

function filterBar() {
  const names = (/** @type {{items: Array<{name: string}>} | undefined} */ list) =>
    list?.items.map(({ name }) => [name, ""]) ?? [];
  return h(
    "div.filters",
    select("State", ...filter("state"), [["", "Any"], ...STATES.map((state) => [state])]),
    field("Command", ...filter("command"), {
      placeholder: "Any",
      offers: names(look("job.types", {}, { all: true }).data),
    }),
    field("Queue", ...filter("queue"), {
      placeholder: "Any",
      offers: names(look("queue.list", { limit: 20 }).data),
    }),
    field("Since", ...filter("since"), { type: "datetime-local" }),
    field("Until", ...filter("until"), { type: "datetime-local" }),
  );
}

/** @param {Job[]} items @param {number | undefined} selected */
const jobTable = (items, selected) =>
  table(
    "Jobs",
    items,
    {
      key: ({ id }) => id,
      props: ({ id }) => selectable(id === selected),
      minor: ["Created", "Took"],
    },
    {
      Job: ({ id }) => h("a", { href: hrefBeside("batch", "jobs", id) }, `#${id}`),
      Command: (job) => twoLines(h("span.name", job.command), sourceOf(job)),
      State: ({ id, state, pending }) =>
        twoLines(
          badge(pending ? "pending" : state),
          (state === "queued" || !!pending) &&
            h("a", { href: hrefBeside("batch", "jobs", id) }, "Why it waits"),
        ),
      Created: (job) => ago(job.created),
      Took: (job) => h("time", took(job)),
    },
  );

/** @param {Job} job */
const sourceOf = ({ origin, owner, author, args }) =>
  origin === "workflow" && args.id ? taskId(`${owner}, ${args.id}`) : (owner ?? `by ${author}`);

/** @param {boolean} isFiltered @param {boolean} hasOlder that were not searched */
function none(isFiltered, hasOlder) {
  if (!isFiltered) {
    return empty(
      "stack",
      "No jobs yet",
      "Schedules and workflows start jobs. To try one now:",
      h("pre.code", "tockwork job submit noop"),
    );
  }
  return hasOlder
    ? empty("stack", "No match so far", "Next searches older jobs. Until goes straight to a time.")
    : empty("stack", "No job matches", "Command and Queue take a whole name; Search takes a part.");
}
