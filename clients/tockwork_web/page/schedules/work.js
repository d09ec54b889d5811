// What a schedule runs: its command, and its arguments. The fields that are made from the job type's
// schema are another way to write the JSON in Arguments.

import { h } from "../core/dom.js";
import { hasRole } from "../core/hub.js";
import { parseJson, prettyJson } from "../core/json.js";
import { look } from "../core/live.js";
import { field, select } from "../parts/controls.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {import("./draft.js").Faults} Faults */
/** @typedef {{type?: string | string[], enum?: unknown[], default?: unknown, description?: string}} Rules */
/** @typedef {{properties?: Record<string, Rules>, required?: string[]}} Schema */

const MOST_ROWS = 12;

/** What was last typed into a field. It stands while Arguments is what it made, so "1.0" stays "1.0". */
let typed = { key: "", text: "", args: "" };

/** @param {Draft} draft @param {Faults} faults */
export function workFields(draft, faults) {
  const types = look("job.types", {}, { all: true }).data?.items ?? [];
  const offered = types.filter(({ role }) => hasRole(role));
  const command = draft.fields.command.trim();
  const type = types.find(({ name }) => name === command);
  const unknown =
    command &&
    types.length > 0 &&
    "This node has no such job type. Its jobs wait for a node that has.";
  const schema = /** @type {Schema} */ ((type && hasRole(type.role) && type.args) || {});
  const properties = Object.entries(schema.properties ?? {});
  const simple = properties.filter(([key, rules]) => fitsAField(rules, draft.args?.[key]));
  const others = properties.filter((each) => !simple.includes(each)).map(([key]) => key);
  const inForm = simple.some(([key]) => key === faults.argument);
  const fieldOf = (/** @type {[string, Rules]} */ [key, rules]) =>
    argumentField(draft, key, rules, {
      id: `argument-${encodeURIComponent(key)}`,
      hint: [schema.required?.includes(key) && "Required. ", rules.description],
      fault: key === faults.argument ? faults.args : "",
      disabled: !draft.args,
    });
  return [
    field("Command", ...draft.bound("command"), {
      class: "mono",
      offers: offered.map(({ name, description }) => [name, description]),
      hint: type?.description || (!type && unknown) || "The batch job type that a firing submits.",
      fault: faults.command,
    }),
    simple.length > 0 &&
      h("section.inset.form", { "aria-label": `What ${command} takes` }, simple.map(fieldOf)),
    field("Arguments", ...draft.bound("args"), {
      class: "mono",
      rows: 3,
      placeholder: "{}",
      hint: [
        simple.length ? "The same as a JSON object." : "A JSON object, if the job takes data.",
        others.length > 0 && ` Write here: ${others.join(", ")}.`,
      ],
      fault: draft.argsFault || (inForm ? "" : faults.args),
    }),
  ];
}

/** @param {Rules} rules */
const typesOf = ({ type = [] }) => [type].flat().filter((each) => each !== "null");

/** @param {Rules} rules */
const choicesOf = (rules) =>
  rules.enum ?? (`${typesOf(rules)}` === "boolean" ? [true, false] : null);

/** @param {Rules} rules @param {unknown} value */
function fitsAField(rules, value) {
  const choices = choicesOf(rules);
  if (choices) return value === undefined || choices.includes(value);
  const isLine = typesOf(rules).some((each) => ["string", "number", "integer"].includes(each));
  return isLine && !/^[[{]/.test(JSON.stringify(value) ?? "");
}

/** @param {Draft} draft @param {string} key @param {Rules} rules @param {import("../parts/controls.js").FieldProps} props */
function argumentField(draft, key, rules, props) {
  const [value, choices] = [draft.args?.[key], choicesOf(rules)];
  const isText = !choices && typesOf(rules).includes("string");
  const set = (/** @type {string} */ text) => {
    const args = prettyJson({ ...draft.args, [key]: text ? read(text, isText) : undefined });
    draft.set("args", args === "{}" ? "" : args);
    typed = { key, text, args: draft.fields.args };
  };
  if (choices) {
    const options = choices.map((each) => [JSON.stringify(each), textOf(each)]);
    const unset = ["", "default" in rules ? `Default: ${textOf(rules.default)}` : "Not given"];
    return select(key, JSON.stringify(value) ?? "", set, [unset, ...options], props);
  }
  const text = typed.key === key && typed.args === draft.fields.args ? typed.text : textOf(value);
  const rows = isText ? Math.min(text.split("\n").length, MOST_ROWS) : undefined;
  return field(key, text, set, {
    class: "mono",
    placeholder: textOf(rules.default),
    rows,
    ...props,
  });
}

/** @param {unknown} value */
const textOf = (value) =>
  typeof value === "string" ? value : (JSON.stringify(value ?? undefined) ?? "");

/** What is no number stays text, which the Hub then refuses by name. @param {string} text @param {boolean} isText */
function read(text, isText) {
  try {
    return isText ? text : parseJson(text);
  } catch {
    return text;
  }
}
