// The actions that come with a why, a notice, a warning or an error. One that only reads is a link.

import { h } from "../core/dom.js";
import { may } from "../core/hub.js";
import { look } from "../core/live.js";
import { href, pathOf } from "../core/route.js";
import { wallTime } from "../core/words.js";
import { facts, pending } from "./blocks.js";
import { button } from "./controls.js";
import { act, askFirst, clearMessages, closeDialog, openDialog } from "./overlays.js";

/** @typedef {{id: number, name: string, ids?: string[], state?: string, start: string, end: string}} Given */

/** Where the page shows what a task reads. @type {Record<string, (given: Given) => string>} */
const PLACES = {
  "job.log": ({ id }) => href("batch", "jobs", id),
  "job.why": ({ id }) => href("batch", "jobs", id),
  "job.list": ({ state }) => href("batch") + (state ? `?state=${state}` : ""),
  "plan.get": ({ id }) => href("batch", "plans", id),
  "plan.review": ({ id }) => href("inbox", "proposals", id),
  "plan.proposals": () => href("inbox", "proposals"),
  "plan.list": () => href("batch", "plans"),
  "plan.history": () => href("batch", "plans"),
  "clockwork.why": ({ name }) => href("schedules", "show", name),
  "clockwork.list": () => href("schedules"),
  "workflow.why": ({ name }) => href("workflows", name),
  "workflow.graph": ({ name }) => href("workflows", name),
  "workflow.history": ({ name }) => href("workflows", name, "runs"),
  "workflow.list": () => href("workflows"),
  "node.list": () => href("nodes"),
  "inbox.list": () => href("inbox"),
  "notifier.list": () => href("settings"),
};

/** What a user should know before agreeing. @type {Record<string, (given: Given) => string>} */
const EFFECTS = {
  "job.retry": () => "The job runs again, from its start.",
  "job.cancel": () => "The job is ended where it is, or never starts.",
  "plan.resume": () => "The run goes on from the step that stopped it.",
  "plan.propose": () => "Nothing changes until an admin approves it.",
  "node.forget": () => "The jobs that it was running become lost.",
  "clockwork.backfill": ({ name, start, end }) =>
    start === end
      ? `${name} runs for ${wallTime(start)}.`
      : `${name} runs for its times from ${wallTime(start)} to ${wallTime(end)}.`,
  "clockwork.dismiss": () => "Those runs stay in the history, and are not offered again.",
  "clockwork.undo": ({ name }) => `The last save, skip or delete of ${name} is taken back.`,
  "workflow.trigger": (given) => `${subject(given)} runs now, whatever it waits for.`,
  "workflow.remove": (given) => `${subject(given)} is taken out of this run.`,
};

/** @param {Given} given */
const subject = ({ name, ids }) => (ids ? `${ids.join(", ")} of ${name}` : name);

/** @param {Action[]} actions @returns {View} */
export function offers(actions) {
  const shown = actions.map(offer).filter(Boolean);
  return shown.length > 0 && h("span.actions", shown);
}

/** @param {Action} action @returns {View} */
function offer({ label, task, args }) {
  const given = /** @type {Given} */ (args);
  const place = PLACES[task]?.(given);
  if (place) {
    const isHere = pathOf(location.hash) === place;
    return !isHere && h("a", { key: label, href: place, onclick: closeDialog }, label);
  }
  if (task === "job.types") return button(label, null, openJobTypes, { class: "inline" });
  const effect = EFFECTS[task]?.(given) ?? (given.name ? `This changes ${subject(given)}.` : "");
  const proceed = () => act(/** @type {Task} */ (task), args, `Done: ${label}.`);
  const ask = () => {
    clearMessages(); // which may have this button too
    askFirst(`${label}?`, effect, label, proceed, "primary");
  };
  const key = JSON.stringify([task, args]); // two outages may both offer "Backfill 1 run"
  return may("operate") && button(label, null, ask, { key, class: "inline", title: effect });
}

const openJobTypes = () =>
  openDialog("Job types", () => {
    const { data, error } = look("job.types", { tasks: false }, { all: true });
    if (!data) return pending(error);
    const described = data.items.map(({ name, description }) => [name, description || "-"]);
    return facts(Object.fromEntries(described));
  });
