// A task's menu: how it stands, and what can be done to it.

import { jobLog } from "../batch/log.js";
import { h } from "../core/dom.js";
import { may } from "../core/hub.js";
import { look } from "../core/live.js";
import { withTimes } from "../core/words.js";
import { jobLink, pending } from "../parts/blocks.js";
import { actions, button } from "../parts/controls.js";
import { act, askFirst, closeDialog, openDialog } from "../parts/overlays.js";
import { badge } from "../parts/states.js";
import { openBroadcast } from "./broadcasts.js";
import { partsOf } from "./layout.js";
import { markRerun } from "./rerun.js";
import { openRunTimes } from "./run-times.js";
import { openRuntime } from "./runtime.js";

/** @param {string} name the workflow's @param {string} id */
export function openTaskMenu(name, id) {
  openDialog(id, () => {
    const { isKnown, task } = taskOf(name, id);
    const why = look("workflow.why", { name, id });
    const job = task?.job ?? null;
    return [
      actions(
        isKnown && badge(task?.state ?? "not reached"),
        task?.held && badge("held"),
        jobLink(job),
      ),
      h("p.text", why.data ? withTimes(why.data.reason) : why.error?.message),
      h(
        "div.menu",
        may("operate") && steering(name, id, task),
        button("Log", "lines", () => openLog(name, id), { disabled: !task?.submits }),
        button("Run times", "chart", () => openRunTimes(name, partsOf(id).name)),
        may("operate") && [
          button("Broadcast", "waves", () => openBroadcast(name, partsOf(id))),
          button("Edit Runtime", "pencil", () => openRuntime(name, id)),
        ],
      ),
    ];
  });
}

/** The log of the latest try, or of the one that is chosen. @param {string} name @param {string} id */
function openLog(name, id) {
  /** @type {{job?: number}} */
  const chosen = {};
  const view = () => {
    const { data, error } = look("workflow.events", { name, id }, { all: true });
    const { task } = taskOf(name, id);
    const named = [...(data?.items ?? []), { job: task?.job, submit: task?.submits }];
    const submits = new Map(named.flatMap(({ job, submit }) => (job ? [[job, submit]] : [])));
    const shown = chosen.job ?? [...submits.keys()].at(-1);
    if (!data || shown === undefined) return pending(error);
    const tries = [...submits].map(([job, submit]) =>
      button(submit ? `Try ${submit}` : `Job ${job}`, null, () => Object.assign(chosen, { job }), {
        class: "chip",
        "aria-pressed": job === shown,
      }),
    );
    return [actions(tries.length > 1 && tries, jobLink(shown)), jobLog(shown)];
  };
  openDialog(`Log of ${id}`, view, "wide");
}

/** @param {string} name @param {string} id */
function taskOf(name, id) {
  const { point, name: task } = partsOf(id);
  const { data } = look("workflow.tasks", { name, point, task });
  return { isKnown: Boolean(data), task: data?.items[0] };
}

/** @param {string} name @param {string} id @param {Instance | undefined} task */
function steering(name, id, task) {
  const isActive = task?.state === "running" || task?.state === "submitted";
  const isFinished = task && !isActive && task.state !== "waiting" && !task.incomplete;
  /**
   * @param {string} label @param {import("../parts/icons.js").Icon} shape
   * @param {`workflow.${"trigger" | "hold" | "release" | "kill" | "set"}`} verb
   * @param {{done: string, disabled?: boolean, warning?: string | false}} how with a `warning`, it asks first
   */
  const entry = (label, shape, verb, { done, disabled, warning }) => {
    const steer = () => {
      closeDialog();
      return act(verb, { name, ids: [id] }, done);
    };
    const push = warning ? () => askFirst(`${label}: ${id}?`, warning, label, steer) : steer;
    return button(label, shape, push, { disabled, class: verb === "workflow.kill" && "danger" });
  };
  const rerun = () => {
    closeDialog();
    markRerun(id);
  };
  return [
    entry("Trigger", "bolt", "workflow.trigger", {
      done: `Triggered ${id}.`,
      disabled: isActive,
      warning: task?.state === "succeeded" && "It has succeeded already, and will run again.",
    }),
    button("Re-run from here", "again", rerun, { disabled: isActive || !task?.submits }),
    entry("Hold", "pause", "workflow.hold", {
      done: isActive ? `Held ${id}. Its job goes on, but no further try starts.` : `Held ${id}.`,
      disabled: task?.held || isFinished,
    }),
    entry("Release", "play", "workflow.release", {
      done: `Released ${id}.`,
      disabled: !task?.held,
    }),
    entry("Set succeeded", "check", "workflow.set", {
      done: `Set the outputs of ${id}.`,
      disabled: task?.state === "succeeded",
      warning: "It counts as done, whatever it has made, and the tasks that wait for it may start.",
    }),
    entry("Kill", "barred", "workflow.kill", {
      done: `Asked the job of ${id} to end. It shows as running until it has.`,
      disabled: !isActive,
      warning: "Its job is ended where it is, and this try fails.",
    }),
  ];
}
