// The answers that the page shows. A view asks for one with `look`, which fetches it and keeps it
// fresh for as long as some view still asks.

import { redraw } from "./dom.js";
import { call, Refusal } from "./hub.js";

/**
 * @typedef {object} Options
 * @property {boolean} [keep] until it comes, show this task's answer for the earlier arguments
 * @property {string} [purpose] tells `keep` apart, where a page asks one task for two things
 * @property {boolean} [all] fetch every page of a list
 * @property {string[]} [nouns] of the events to follow, if not all that change it
 * @property {number} [every] milliseconds between fetches, for what changes without an event
 */

const USUALLY_EVERY = 20_000;
// However many events come, an answer rests for a multiple of the time that it took.
const REST = { times: 6, least: 250, most: 8000 };

/** By a namespace, the nouns of the events that change its answers. @type {Record<string, string[]>} */
const CHANGED_BY = {
  clockwork: ["schedule", "run", "node"],
  job: ["job", "queue", "node"],
  queue: ["job", "queue"],
  node: ["job", "node"],
  workflow: ["workflow"],
  broadcast: ["workflow", "broadcast"],
  plan: ["plan", "proposal"],
  inbox: ["inbox"],
};
/** The tasks that follow other nouns than their namespace does. @type {Record<string, string[]>} */
const ONLY_BY = {
  "clockwork.status": ["node"],
  "clockwork.preview": [],

  "job.types": ["node"],
  "plan.owner": ["schedule"],
  "plan.review": ["schedule", "plan"],
};

/** @type {Map<string, Answer>} */
let answers = new Map();
/** @type {Map<string, Answer>} */
let earlier = new Map();

class Answer {
  /** @type {unknown} */
  data;
  /** @type {Refusal | undefined} */
  error;
  isCurrent = false;
  text = "";
  restsUntil = 0;
  /** When it is next to be fetched. */
  due = 0;
  /** @type {Promise<void> | null} */
  fetching = null;

  /** @param {Task} task @param {Record<string, unknown>} args @param {Options} options */
  constructor(task, args, options) {
    this.task = task;
    this.args = args;
    this.options = options;
  }

  fetch() {
    this.fetching ??= this.#load().finally(() => {
      this.fetching = null;
    });
    return this.fetching;
  }

  async #load() {
    const began = performance.now();
    this.due = began + (this.options.every ?? USUALLY_EVERY);
    try {
      this.#take(await this.#ask(), undefined);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.kind !== "unreachable") this.#take(undefined, error);
    }
    const now = performance.now();
    this.restsUntil = now + Math.min(Math.max((now - began) * REST.times, REST.least), REST.most);
  }

  async #ask() {
    if (!this.options.all) return call(this.task, this.args);
    const items = [];
    for (let cursor; ; ) {
      const asked = call(this.task, { ...this.args, limit: 1000, cursor });
      const page = /** @type {{items: unknown[], next: string | null}} */ (await asked);
      items.push(...page.items);
      if (!page.next) return { items, next: null };
      cursor = page.next;
    }
  }

  /** An answer that is the same stays the same object. @param {unknown} data @param {Refusal} [error] */
  #take(data, error) {
    const text = error?.message ?? JSON.stringify(data);
    if (text !== this.text) Object.assign(this, { data, error, text, isCurrent: true });
    redraw();
  }

  /** @param {string} noun @param {unknown} name */
  follows(noun, name) {
    const own = this.args.workflow ?? this.args.name;
    const nouns = this.options.nouns ?? ONLY_BY[this.task] ?? CHANGED_BY[this.task.split(".")[0]];
    return nouns?.includes(noun) && (noun === "node" || !own || !name || own === name);
  }
}

/**
 * @template {Task} T
 * @param {T} task @param {Args<T>} args @param {Options} [options]
 * @returns {{data?: Result<T>, error?: Refusal, isCurrent: boolean}}
 */
export function look(task, args, options = {}) {
  const key = JSON.stringify([task, args]);
  let answer = answers.get(key) ?? earlier.get(key);
  if (!answer) {
    answer = new Answer(task, args, options);
    const isAlike = (/** @type {Answer} */ each) =>
      each.task === task && each.options.purpose === options.purpose;
    const last = options.keep && [...earlier.values()].find(isAlike);
    if (last) Object.assign(answer, { data: last.data, error: last.error });
    answer.fetch();
  }
  answer.options = options;
  answer.due = Math.min(answer.due, performance.now() + (options.every ?? USUALLY_EVERY));
  answers.set(key, answer);
  return { ...answer, data: /** @type {Result<T>} */ (answer.data) };
}

/** Run a view, and let go of the answers that it no longer asks for. @param {() => View} view */
export function looking(view) {
  [earlier, answers] = [answers, new Map()];
  return view();
}

/** @param {string} kind an event's @param {unknown} name of what it is about */
export function noteEvent(kind, name) {
  for (const answer of answers.values()) {
    if (kind === "reset" || answer.follows(kind.split(".")[0], name)) answer.due = 0;
  }
}

/** Fetch everything now. A fetch that is under way may be too old, so another follows it. */
export async function refresh() {
  await Promise.all(
    [...answers.values()].map(async (answer) => {
      await answer.fetching;
      await answer.fetch();
    }),
  );
}

export function fetchWhatIsDue() {
  const now = performance.now();
  for (const answer of answers.values()) {
    if (now >= Math.max(answer.due, answer.restsUntil)) answer.fetch();
  }
}
