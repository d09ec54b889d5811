// The Hub's sentences, for people. They are worded for programs too, so they hold ISO times and the
// names of tasks. Here a time is spelled out, and a task becomes the control or link that does it.

import { h } from "../core/dom.js";
import { may } from "../core/hub.js";
import { href } from "../core/route.js";
import { localTime, wallTime } from "../core/words.js";
import { button } from "./controls.js";
import { act, askFirst } from "./overlays.js";

/** @typedef {{job?: number | null, schedule?: string, workflow?: string}} About */
/** @typedef {{id?: number, name?: string, ids?: string[], start?: string, end?: string, fresh?: boolean, paused?: boolean}} Given */

const TIME = /\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?[+-]\d\d:\d\d/g;
const MENTION = new RegExp(
  String.raw`\(job (?<job>\d+)\)|(?<=^| )(?<call>call )?(?<task>[a-z]+\.[a-z]+)\b` +
    String.raw`(?: (?<json>\{".*?\})| of job (?<id>\d+)| with start (?<start>\S+) and end (?<end>\S+\d))?`,
  "g",
);

/** What stands for a task, if the page has something. @type {Record<string, (given: Given, about: About) => View>} */
const STANDS_FOR = {
  "job.log": ({ id }, { job }) => toJob(id ?? job, id ? `the log of job ${id}` : "its log"),
  "job.why": ({ id }) => toJob(id, `job ${id}`),
  "job.cancel": (_, { job }) => toJob(job, "Cancel"),
  "job.types": () => h("code", "tockwork job types"),
  "job.retry": (_, { job }) =>
    job && offer("Retry", `Job ${job} runs again.`, () => act("job.retry", { id: job })),
  "queue.put": () => link("its pencil under Queues", "batch"),
  "node.settings": () => link("Settings", "settings"),
  "node.forget": () => link("Forget, under Nodes", "nodes"),
  "clockwork.put": () => h("b", "Save"),
  "clockwork.fire": () => h("b", "Run now"),
  "clockwork.resume": () => h("b", "Resume"),
  "clockwork.backfill": backfill,
  "workflow.trigger": steer("workflow.trigger", "Trigger", "runs now, whatever it waits for."),
  "workflow.set": steer("workflow.set", "Set succeeded", "counts as done, and does not run."),
  "workflow.remove": steer("workflow.remove", "Remove", "is taken out of this run."),
  "workflow.release": steer("workflow.release", "Release", "runs once it is ready."),
  "workflow.play": play,
};

/** A sentence with its times spelled out. A schedule's stay in its zone. @param {string} text @param {About} [about] */
export const withTimes = (text, { schedule } = {}) =>
  text.replace(TIME, (time) => (Date.parse(time) ? (schedule ? wallTime : localTime)(time) : time));

/**
 * A sentence may quote a job's own words. So a control in it acts only on what the sentence is
 * about, takes no other argument from the text, and asks first.
 * @param {string} text @param {About} about @returns {View[]}
 */
export function prose(text, about) {
  const parts = [];
  let done = 0;
  for (const { 0: whole, index, groups = {} } of text.matchAll(MENTION)) {
    const view = groups.job
      ? ["(", toJob(Number(groups.job), `job ${groups.job}`), ")"]
      : STANDS_FOR[groups.task]?.(givenBy(groups), about);
    if (!view) continue;
    parts.push(withTimes(text.slice(done, index), about), groups.call && "use ", view);
    done = index + whole.length;
  }
  return [...parts, withTimes(text.slice(done), about)];
}

/** @param {Record<string, string>} groups @returns {Given} */
function givenBy({ json, id, start, end }) {
  try {
    return json ? JSON.parse(json) : { id: id ? Number(id) : undefined, start, end };
  } catch {
    return {};
  }
}

/** @param {string} text @param {Array<string | number>} place */
function link(text, ...place) {
  return location.hash === href(...place) ? h("b", text) : h("a", { href: href(...place) }, text);
}

/** @param {number | null | undefined} id @param {string} text */
function toJob(id, text) {
  return id && link(text, "batch", "jobs", id);
}

/** @param {string} verb @param {string} effect @param {() => Promise<unknown>} proceed */
function offer(verb, effect, proceed) {
  const ask = () => askFirst(`${verb}?`, effect, verb, proceed, "primary");
  return may("operate")
    ? button(verb, null, ask, { class: "inline", key: undefined })
    : h("b", verb);
}

/** @param {Given} given @param {About} about */
function backfill({ start, end }, { schedule: name }) {
  if (!name || !start || !end) return h("code", "tockwork schedule backfill");
  const effect = withTimes(`${name} runs for its times from ${start} to ${end}.`, {
    schedule: name,
  });
  return offer("Backfill", effect, () => act("clockwork.backfill", { name, start, end }));
}

/** @param {`workflow.${"trigger" | "set" | "remove" | "release"}`} task @param {string} verb @param {string} effect */
function steer(task, verb, effect) {
  return (/** @type {Given} */ { name, ids }, /** @type {About} */ { workflow }) =>
    name &&
    name === workflow &&
    Array.isArray(ids) &&
    offer(verb, `${ids.join(", ")} of ${name} ${effect}`, () => act(task, { name, ids }));
}

/** @param {Given} given @param {About} about */
function play({ name, fresh, paused }, { workflow }) {
  if (!name || name !== workflow) return null;
  if (fresh) return link("Play again", "workflows", name);
  const [verb, effect] = paused ? ["Play paused", ", but starts no task yet"] : ["Play", ""];
  return offer(verb, `${name} goes on where it was${effect}.`, () =>
    act("workflow.play", { name, paused: Boolean(paused) }),
  );
}
