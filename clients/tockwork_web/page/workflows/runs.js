// A workflow's runs, and the tasks of one. They can be read here, and not steered.

import { h } from "../core/dom.js";
import { hrefBeside, route } from "../core/route.js";
import { took, withTimes } from "../core/words.js";
import { card, jobLink, moment, pending, split, taskId, twoLines } from "../parts/blocks.js";
import { badge } from "../parts/states.js";
import { paged, selectable, table } from "../parts/tables.js";

/** @param {Workflow} workflow */
export function runsCard({ name }) {
  const { data, error, pager } = paged("workflow.history", { name, limit: 50 });
  const selected = Number(route()[3]);
  const rows =
    data &&
    table(
      "Runs",
      data.items,
      {
        key: ({ run }) => run,
        props: ({ run }) => selectable(run === selected),
      },
      {
        Run: ({ run }) =>
          h("a.name", { href: hrefBeside("workflows", name, "runs", run) }, `Run ${run}`),
        State: ({ state, reason }) => twoLines(badge(state), reason && withTimes(reason)),
        Started: ({ started }) => moment(started),
      },
    );
  const side = selected > 0 && tasksOf(name, selected);
  return split(card("Runs", null, rows ?? pending(error), pager), side, Boolean(side));
}

/** @param {string} name @param {number} run */
function tasksOf(name, run) {
  const { data, error, pager } = paged("workflow.tasks", { name, run }, { isSide: true });
  const rows =
    data &&
    table(
      "Tasks",
      data.items,
      { key: ({ id }) => id, minor: ["Started"] },
      {
        Task: ({ id }) => h("span.text", taskId(id)),
        State: ({ state, error }) => twoLines(badge(state), error),
        Started: (task) => twoLines(moment(task.started), took(task)),
        Job: ({ job }) => jobLink(job),
      },
    );
  const back = h("a", { href: hrefBeside("workflows", name, "runs") }, "All runs");
  return card(`Run ${run}`, back, rows ?? pending(error), pager);
}
