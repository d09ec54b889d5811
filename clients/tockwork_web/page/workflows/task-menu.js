// A task's menu: how it stands, and what can be done to it.

import { jobLog } from "../batch/log.js";
import { h } from "../core/dom.js";
import { may } from "../core/hub.js";
import { look } from "../core/live.js";
import { jobLink } from "../parts/blocks.js";
import { actions, button } from "../parts/controls.js";
import { act, closeDialog, openDialog } from "../parts/overlays.js";
import { withTimes } from "../parts/prose.js";
import { badge } from "../parts/states.js";
import { openBroadcast } from "./broadcasts.js";
import { partsOf } from "./layout.js";
import { openRuntime } from "./runtime.js";

/** @param {string} name the workflow's @param {string} id */
export function openTaskMenu(name, id) {
  openDialog(id, () => {
    const cycle = look("workflow.tasks", { name, point: partsOf(id).point }, { all: true }).data;
    const task = cycle?.items.find((each) => each.id === id);
    const why = look("workflow.why", { name, id });
    const job = task?.job ?? null;
    const showLog = () => job !== null && openDialog(`Log of ${id}`, () => jobLog(job), "wide");
    return [
      actions(
        cycle && badge(task?.state ?? "not reached"),
        task?.held && badge("held"),
        jobLink(job),
      ),
      h("p.text", why.data ? withTimes(why.data.reason) : why.error?.message),
      h(
        "div.menu",
        may("operate") && steering(name, id, task),
        button("Log", "lines", showLog, { disabled: job === null }),
        may("operate") && [
          button("Broadcast", "waves", () => openBroadcast(name, partsOf(id))),
          button("Edit Runtime", "pencil", () => openRuntime(name, id)),
        ],
      ),
    ];
  });
}

/** @param {string} name @param {string} id @param {Instance | undefined} task */
function steering(name, id, task) {
  const isActive = task?.state === "running" || task?.state === "submitted";
  /** @param {`workflow.${"trigger" | "hold" | "release" | "kill" | "set"}`} verb @param {string} done */
  const steer = (verb, done) => () => {
    closeDialog();
    return act(verb, { name, ids: [id] }, `${done} ${id}.`);
  };
  return [
    button("Trigger", "bolt", steer("workflow.trigger", "Triggered"), { disabled: isActive }),
    button("Hold", "pause", steer("workflow.hold", "Held"), { disabled: Boolean(task?.held) }),
    button("Release", "play", steer("workflow.release", "Released"), { disabled: !task?.held }),
    button("Set succeeded", "check", steer("workflow.set", "Set the outputs of"), {
      disabled: task?.state === "succeeded",
    }),
    button("Kill", "barred", steer("workflow.kill", "Killed"), {
      disabled: !isActive,
      class: "danger",
    }),
  ];
}
