// A schedule while it is edited. Only the fields that were touched are kept and sent, so the others
// follow what is stored, and a change that someone else makes meanwhile is not undone.

import { edits } from "../core/edits.js";
import { parseJson, prettyJson } from "../core/json.js";

export const WHILE_BUSY = {
  wait: "Wait for the last run",
  skip: "Skip while busy",
  parallel: "Run in parallel",
  replace: "Replace the busy run",
};
export const MISSED = { all: "All missed runs", once: "Once", none: "None" };

const BLANK = {
  name: "",
  rule: "",
  zone: "",
  command: "",
  args: "",
  while_busy: "wait",
  missed: "all",
  at_most: "10",
  jitter: "0",
  paused: "false",
};

/** @typedef {typeof BLANK} Fields each as it is typed */

export class Draft {
  /** @param {Schedule | null} stored @param {string} zone */
  constructor(stored, zone) {
    this.stored = stored;
    this.key = stored?.name ?? "";
    this.base = stored ? fieldsOf(stored) : { ...BLANK, zone };
  }

  /** @returns {Fields} */
  get fields() {
    return { ...this.base, ...Object.fromEntries(edits) };
  }

  get isChanged() {
    return JSON.stringify(this.fields) !== JSON.stringify(this.base);
  }

  /** @param {keyof Fields} name @param {string} value */
  set(name, value) {
    if (value === this.base[name]) edits.delete(name);
    else edits.set(name, value);
  }

  discard() {
    edits.clear();
  }

  /** What is wrong with Arguments, if anything. */
  get argsFault() {
    try {
      if (readArgs(this.fields.args)?.constructor === Object) return "";
      return 'Arguments must be a JSON object, such as {"depth": 2}.';
    } catch (error) {
      return `Arguments are not JSON: ${/** @type {Error} */ (error).message}`;
    }
  }

  asPut() {
    /** @type {Record<string, (text: string) => unknown>} */
    const readers = { args: readArgs, at_most: Number, jitter: Number, paused: JSON.parse };
    const { name, zone, args } = this.fields;
    const withCommand = edits.has("command") ? { args } : {}; // they are to run with this user's rights
    const sent = {
      name,
      ...(this.key ? {} : { zone }),
      ...withCommand,
      ...Object.fromEntries(edits),
    };
    const read = Object.entries(sent).map(([key, text]) => [
      key,
      readers[key]?.(text) ?? text.trim(),
    ]);
    return /** @type {Args<"clockwork.put">} */ (Object.fromEntries(read));
  }
}

/** @param {string} text */
const readArgs = (text) => parseJson(text.trim() || "{}");

/** @param {Schedule} schedule @returns {Fields} */
function fieldsOf({ name, rule, zone, command, args, while_busy, missed, ...rest }) {
  return {
    ...{ name, rule, zone, command, args: Object.keys(args).length ? prettyJson(args) : "" },
    ...{ while_busy, missed, at_most: `${rest.at_most}`, jitter: `${rest.jitter}` },
    paused: `${rest.paused}`,
  };
}
