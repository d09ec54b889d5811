// Plan runs, and the steps of one.

import { h } from "../core/dom.js";
import { may } from "../core/hub.js";
import { prettyJson } from "../core/json.js";
import { look } from "../core/live.js";
import { hrefBeside } from "../core/route.js";
import { offers } from "../parts/advice.js";
import {
  ago,
  banner,
  card,
  detail,
  empty,
  facts,
  jobLink,
  moment,
  pending,
  split,
  twoLines,
} from "../parts/blocks.js";
import { actions, button } from "../parts/controls.js";
import { act, askFirst, openDialog } from "../parts/overlays.js";
import { badge } from "../parts/states.js";
import { paged, selectable, table } from "../parts/tables.js";

const MOST_LINKS = 10;

/** @param {number | undefined} selected */
export function planRuns(selected) {
  const { data, error, pager } = paged("plan.history", { limit: 50 });
  const rows = data?.items.length
    ? runTable(data.items, selected)
    : empty(
        "lines",
        "No plan has run yet",
        "A plan is a file of tasks that run in order.",
        h("pre.code", "tockwork run plan.yaml"),
      );
  const side = selected !== undefined && planRun(selected);
  return split(card("Plan runs", null, data ? rows : pending(error), pager), side, Boolean(side));
}

/** @param {Array<Item<"plan.history">>} runs @param {number | undefined} selected */
const runTable = (runs, selected) =>
  table(
    "Plan runs",
    runs,
    {
      key: ({ id }) => id,
      props: ({ id }) => selectable(id === selected),
      minor: ["Started"],
    },
    {
      Plan: ({ id, name, started_by }) =>
        twoLines(
          h("a.name", { href: hrefBeside("batch", "plans", id) }, name ?? `Run ${id}`),
          `by ${started_by}`,
        ),
      State: (run) => badge(run.state),
      Steps: (run) => `${run.done} of ${run.total}`,
      Started: (run) => ago(run.created),
    },
  );

/** @param {number} id */
function planRun(id) {
  const { data: run, error, pager } = paged("plan.get", { id, limit: 50 }, { isSide: true });
  const [title, back] = [`Plan run ${id}`, hrefBeside("batch", "plans")];
  if (!run) return detail(title, null, back, pending(error));
  const askToCancel = () =>
    askFirst(
      `Cancel plan run ${id}?`,
      "No further step starts. What the steps so far have done stays done.",
      "Cancel the run",
      () => act("plan.cancel", { id }),
    );
  const control =
    run.state === "running"
      ? button("Cancel", "barred", askToCancel, { class: "danger" })
      : button("Resume", "play", () => act("plan.resume", { id }));
  const first = offers(run.actions.filter(({ task }) => task !== "plan.resume"));
  return [
    detail(
      title,
      badge(run.state),
      back,
      run.error && banner("bad", "How it ended", run.error, first),
      may("operate") && run.state !== "succeeded" && actions(control),
      facts({
        Plan: run.name,
        Started: moment(run.created),
        Ended: moment(run.ended),
        Job: jobLink(run.job),
      }),
    ),
    card("Steps", null, stepTable(id, run.steps), pager),
  ];
}

/** A result that is too large for a page of steps. @param {number} id @param {number} step */
function openResult(id, step) {
  const view = () => {
    const { data, error } = look("plan.get", { id, step });
    return data
      ? h("pre.code.tall", { tabindex: 0 }, prettyJson(data.steps[0].result))
      : pending(error);
  };
  openDialog(`Result of step ${step}`, view, "wide");
}

/** The jobs that a step submitted or waited for. @param {Record<string, unknown> | null} result @returns {number[]} */
function jobsIn(result) {
  const { id, ids = [id], results } = result ?? {};
  if (Array.isArray(results)) return results.flatMap(jobsIn);
  return Array.isArray(ids) ? ids.filter((each) => typeof each === "number") : [];
}

/** @param {number} run @param {Result<"plan.get">["steps"]} steps */
const stepTable = (run, steps) =>
  table(
    "Steps",
    steps,
    { key: ({ step }) => step },
    {
      Step: ({ step, id }) => twoLines(step, id),
      Task: ({ step, task, subject, result, cut }) => [
        twoLines(h("code", task), subject),
        task.startsWith("job.") && actions(jobsIn(result).slice(0, MOST_LINKS).map(jobLink)),
        result && h("details", h("summary", "Result"), h("pre.code", prettyJson(result))),
        cut && button("Result", null, () => openResult(run, step), { class: "plain" }),
      ],
      State: ({ state, error, items_done, items_total }) =>
        twoLines(
          badge(state),
          error ?? (items_total !== null && `${items_done} of ${items_total}`),
        ),
    },
  );
