// A schedule while it is edited. Only the fields that were touched are kept and sent, so the others
// follow what is stored, and a change that someone else makes meanwhile is not undone.

import { edits } from "../core/edits.js";
import { parseJson, prettyJson } from "../core/json.js";

/** The options that go back to their default when they are left empty. */
const OPTIONAL = {
  retries: "",
  retry_delay: "",
  timeout: "",
  warn_after: "",
  success_within: "",
  notify: "",
};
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
  notify_on: "failure",
  ...OPTIONAL,
};
const NUMBERS = [
  "at_most",
  "jitter",
  "retries",
  "retry_delay",
  "timeout",
  "warn_after",
  "success_within",
];

/** @typedef {typeof BLANK} Fields each as it is typed */
/** @typedef {Partial<Record<keyof Fields | "other" | "argument", string>>} Faults by field; `argument` names the one that `args` is about */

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

  /** A field's text, and the function that sets it. @param {keyof Fields} name @returns {[string, (value: string) => void]} */
  bound(name) {
    return [this.fields[name], (value) => this.set(name, value)];
  }

  discard() {
    edits.clear();
  }

  /** Arguments, if they can be read. @returns {Record<string, unknown> | null} */
  get args() {
    return this.argsFault ? null : readArgs(this.fields.args);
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
    const { name, zone, args } = this.fields;
    const withCommand = edits.has("command") ? { args } : {}; // they are to run with this user's rights
    const sent = Object.entries({
      name,
      ...(this.key ? {} : { zone }),
      ...withCommand,
      ...Object.fromEntries(edits),
    });
    const clear = sent.filter(([key, text]) => key in OPTIONAL && !text).map(([key]) => key);
    const given = sent.filter(([key]) => !clear.includes(key));
    const put = Object.fromEntries(given.map(([key, text]) => [key, read(key, text)]));
    return /** @type {Args<"clockwork.put">} */ (clear.length ? { ...put, clear } : put);
  }
}

/** @param {string} text */
const readArgs = (text) => parseJson(text.trim() || "{}");

/** @param {string} key @param {string} text */
function read(key, text) {
  if (key === "args") return readArgs(text);
  if (key === "paused" || key === "notify") return JSON.parse(text);
  return NUMBERS.includes(key) ? Number(text) : text.trim();
}

/** @param {Schedule} schedule @returns {Fields} */
function fieldsOf({ args, notify, ...rest }) {
  const plain = Object.entries(rest).filter(([key]) => key in BLANK);
  return {
    ...BLANK,
    ...Object.fromEntries(plain.map(([key, value]) => [key, `${value ?? ""}`])),
    args: Object.keys(args).length ? prettyJson(args) : "",
    notify: notify ? JSON.stringify(notify) : "",
  };
}
