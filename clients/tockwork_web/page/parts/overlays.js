// What lies over a page: one dialog, and the messages that say how a call went.

import { h, redraw } from "../core/dom.js";
import { call, Refusal } from "../core/hub.js";
import { refresh } from "../core/live.js";
import { actions, button, iconButton } from "./controls.js";
import { icon } from "./icons.js";

const GOOD_NEWS_LASTS = 4000;

/** @type {{title: string, view: () => View, size: string} | null} */
let dialog = null;
/** @type {Map<string, "good" | "warn" | "bad">} */
const messages = new Map();

/** @param {string} title @param {() => View} view @param {"narrow" | "wide"} [size] */
export function openDialog(title, view, size = "narrow") {
  dialog = { title, view, size };
  redraw();
}

export function closeDialog() {
  document.querySelector("dialog")?.close(); // which gives the focus back
  dialog = null;
  redraw();
}

/** @param {string} question @param {string} text @param {string} verb @param {() => Promise<unknown>} proceed */
export function askFirst(question, text, verb, proceed, style = "primary danger") {
  const agree = () => {
    closeDialog();
    return proceed();
  };
  openDialog(question, () => [
    h("p", text),
    actions(
      button("Cancel", null, closeDialog, { autofocus: true }),
      button(verb, null, agree, { class: style }),
    ),
  ]);
}

export const clearMessages = () => messages.clear();

/** Bad news stays until it is dismissed, or the next call or page. @param {"good" | "warn" | "bad"} tone @param {string} text */
export function tell(tone, text) {
  messages.set(text, tone);
  if (tone === "good") setTimeout(() => messages.delete(text) && redraw(), GOOD_NEWS_LASTS);
  redraw();
}

/** Show a refusal, and throw anything else. @param {unknown} error */
export function tellRefusal(error) {
  if (!(error instanceof Refusal)) throw error;
  tell("bad", error.message);
  return undefined;
}

/**
 * Call a task for the user, and say how it went. A refusal gives undefined.
 * @template {Task} T
 * @param {T} task @param {Args<T>} args @param {string} [done]
 */
export async function act(task, args, done) {
  messages.clear();
  const result = await call(task, args).catch(tellRefusal);
  if (result && done) tell("good", done);
  const { warnings = [] } = /** @type {{warnings?: string[]}} */ (result ?? {});
  for (const warning of warnings) tell("warn", warning);
  await refresh();
  return result;
}

/** The messages stand inside a dialog, since all that is outside it is out of reach. */
export function overlays() {
  if (!dialog) return messageList();
  return h(
    "dialog",
    {
      key: dialog.title,
      class: dialog.size,
      "aria-label": dialog.title,
      added: (element) => /** @type {HTMLDialogElement} */ (element).showModal(),
      oncancel: closeDialog,
    },
    h("header", h("h2", dialog.title), iconButton("Close", "close", closeDialog)),
    h("div.padded", dialog.view()),
    messageList(),
  );
}

function messageList() {
  const shown = [...messages].map(([text, tone]) =>
    h(
      "div.message",
      { key: text, class: tone },
      icon(tone === "good" ? "done" : "warning"),
      h("p", text),
      iconButton("Dismiss", "close", () => messages.delete(text)),
    ),
  );
  return h("div.messages", { role: "status" }, shown);
}
