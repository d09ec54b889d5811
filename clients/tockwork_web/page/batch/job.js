// One job: why it waits, its attempts and its log.

import { h } from "../core/dom.js";
import { may } from "../core/hub.js";
import { look } from "../core/live.js";
import { href, hrefBeside } from "../core/route.js";
import { took, withTimes } from "../core/words.js";
import { offers } from "../parts/advice.js";
import {
  banner,
  card,
  detail,
  facts,
  jsonBlock,
  moment,
  pending,
  planRunLink,
  twoLines,
} from "../parts/blocks.js";
import { actions, button } from "../parts/controls.js";
import { act, askFirst } from "../parts/overlays.js";
import { badge } from "../parts/states.js";
import { selectable, table } from "../parts/tables.js";
import { jobLog } from "./log.js";

/** The attempt whose log is shown. The choice lasts until the job has another attempt. */
let chosen = { job: 0, attempt: 0, of: 0 };

/** @param {number} id */
export function jobDetail(id) {
  const { data: job, error } = look("job.get", { id });
  if (!job) return detail(`Job ${id}`, null, hrefBeside("batch"), pending(error));
  const isOpen = job.state === "queued" || job.state === "running";
  const attempt = chosen.job === id && chosen.of === job.attempt ? chosen.attempt : job.attempt;
  return [
    detail(
      `Job ${id}`,
      badge(job.pending ? "pending" : job.state),
      hrefBeside("batch"),
      isOpen ? whyItWaits(id) : howItEnded(job),
      isOpen && may("operate") && cancelling(job),
      facts({
        Command: h("code", job.command),
        "Started by": starter(job),
        Plan: planOf(id),
        Queue: job.queue,
        Node: job.node,
        Created: moment(job.created),
        Took: took(job),
        "Exit status": job.exit_code,
        Starts: moment(job.at ?? null),
        "Unique key": job.unique,
        "Next attempt": moment(job.retry_at),
      }),
      job.hidden && h("p.hint", `Only the ${job.role} role sees its arguments.`),
      Object.keys(job.args).length > 0 && jsonBlock("Arguments", job.args),
      job.result !== null && jsonBlock("Result", job.result),
    ),
    attempt > 0 && [card("Log", null, jobLog(id, attempt)), attempts(job, attempt)],
  ];
}

/** A job that counts as running may wait too: in Slurm, or on a node that is down. @param {number} id */
function whyItWaits(id) {
  const why = look("job.why", { id }, { every: 5000 }).data;
  if (!why) return null;
  const others = offers(why.actions.filter(({ task }) => task !== "job.cancel"));
  if (why.code === "running" || why.code === "succeeded") return others;
  const sentences = [why.reason, why.advice].map((text) => withTimes(text));
  return banner("warn", "Why a job is not running", ...sentences, others);
}

/** @param {Job} job */
function howItEnded({ id, state, error }) {
  const why = look("job.why", { id }).data;
  const mending = why?.code === "running" ? null : why && offers(why.actions);
  if (state === "succeeded") return mending;
  return banner(
    state === "cancelled" ? "calm" : "bad",
    "How it ended",
    error,
    why?.advice,
    mending,
  );
}

/** @param {Job} job */
function starter({ origin, owner, author }) {
  if (origin === "clockwork" && owner)
    return h("a", { href: href("schedules", "show", owner) }, owner);
  if (origin === "workflow" && owner) return h("a", { href: href("workflows", owner) }, owner);
  return author;
}

/** The run whose step started a job. @param {number} job */
function planOf(job) {
  const run = look("plan.history", { job }, { nouns: [] }).data?.items[0];
  return run && [planRunLink(run.id), run.name && ` of ${run.name}`];
}

/** @param {Job} job */
function cancelling({ id, state }) {
  const ask = () =>
    askFirst(
      `Cancel job ${id}?`,
      state === "running" ? "It is running, and will be ended where it is." : "It will not start.",
      "Cancel the job",
      () => act("job.cancel", { id }),
    );
  return actions(button("Cancel", "barred", ask, { class: "danger" }));
}

/** @param {Result<"job.get">} job @param {number} shown */
function attempts(job, shown) {
  const choose = (/** @type {number} */ attempt) => {
    chosen = { job: job.id, attempt, of: job.attempt };
  };
  const isPending = (/** @type {{state: string}} */ { state }) =>
    state === "running" && !!job.pending;
  const rows = table(
    "Attempts",
    job.attempts.toReversed(),
    {
      key: ({ attempt }) => attempt,
      props: ({ attempt }) => selectable(attempt === shown),
      minor: ["Node"],
    },
    {
      Attempt: ({ attempt }) =>
        button(`Log ${attempt}`, null, () => choose(attempt), { class: "plain" }),
      State: (each) => twoLines(badge(isPending(each) ? "pending" : each.state), each.error),
      Started: (each) => twoLines(moment(each.started), !isPending(each) && took(each)),
      Node: (each) => each.node,
    },
  );
  return card("Attempts", null, rows);
}
