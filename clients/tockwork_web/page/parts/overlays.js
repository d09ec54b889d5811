// What lies over a page: one dialog, and the messages that say how a call went.

import { h, redraw } from "../core/dom.js";
import { edits } from "../core/edits.js";
import { call, Refusal, session } from "../core/hub.js";
import { refresh } from "../core/live.js";
import { actions, button, iconButton } from "./controls.js";
import { icon } from "./icons.js";

const GOOD_NEWS_LASTS = 4000;

/** @typedef {{title: string, view: () => View, size: string, isTypedIn?: boolean, behind?: Dialog | null}} Dialog */

/** @type {Dialog | null} */
let dialog = null;
/** @type {Map<string, {tone: "good" | "warn" | "bad", actions: Action[]}>} */
const messages = new Map();

/** @param {Dialog | null} next */
function show(next) {
  if (next === dialog) return;
  document.querySelector("dialog")?.close(); // which gives the focus back
  dialog = next;
  redraw();
}

/** @param {string} title @param {() => View} view @param {"narrow" | "wide"} [size] */
export const openDialog = (title, view, size = "narrow") => show({ title, view, size });

export const closeDialog = () => show(null);

export const hasUnsaved = () =>
  edits.size > 0 || Boolean(dialog?.isTypedIn || dialog?.behind?.isTypedIn);

/** The user's way out of a dialog. It leads back to the one behind, and loses no typing unasked. */
export function leaveDialog() {
  if (dialog?.isTypedIn) askToDiscard(() => {});
  else show(dialog?.behind ?? null);
}

/** @param {string} question @param {string} text @param {string} verb @param {() => unknown} proceed */
export function askFirst(question, text, verb, proceed, style = "primary danger") {
  const agree = () => {
    closeDialog();
    return proceed();
  };
  const view = () => [
    h("p", text),
    actions(
      button("Go back", null, leaveDialog, { autofocus: true }),
      button(verb, null, agree, { class: style }),
    ),
  ];
  show({ title: question, view, size: "narrow", behind: dialog?.behind ?? dialog });
}

/** @param {() => unknown} proceed */
export const askToDiscard = (proceed) =>
  askFirst("Discard your changes?", "What you have typed is not saved.", "Discard", proceed);

export const clearMessages = () => messages.clear();

/** Bad news, and news with an offer, stays until it is dismissed, or the next call or page. @param {"good" | "warn" | "bad"} tone @param {string} text @param {Action[]} [actions] */
export function tell(tone, text, actions = []) {
  messages.set(text, { tone, actions });
  if (tone === "good" && !actions.length) fade(text);
  redraw();
}

/** Take a message away after a while, once the Hub answers. @param {string} text */
function fade(text) {
  const end = () => (session.isReachable ? messages.delete(text) && redraw() : fade(text));
  if (messages.has(text)) setTimeout(end, GOOD_NEWS_LASTS);
}

/** Show a refusal, and throw anything else. @param {unknown} error */
export function tellRefusal(error) {
  if (!(error instanceof Refusal)) throw error;
  tell("bad", error.message, error.actions);
  if (error.kind === "unreachable") fade(error.message);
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
  await refresh(); // first, so that "Saved" comes only once the form counts as saved
  const { ids, warning_details = [] } = /** @type {{ids?: unknown[]} & Warned} */ (result ?? {});
  const actedOnNothing = ids?.length === 0;
  if (result && done && !actedOnNothing) tell("good", done);
  for (const { message, actions } of warning_details) tell("warn", message, actions);
  return result;
}

/** The messages stand inside a dialog, since all that is outside it is out of reach. @param {(actions: Action[]) => View} offers */
export function overlays(offers) {
  if (!dialog) return messageList(offers);
  return h(
    "dialog",
    {
      key: dialog.title,
      class: dialog.size,
      "aria-label": dialog.title,
      drawn: (element) =>
        element.matches("[open]") || /** @type {HTMLDialogElement} */ (element).showModal(),
      oninput: ({ target }) => {
        if (dialog && target.matches("input, textarea")) dialog.isTypedIn = true;
      },
      oncancel: (event) => {
        event.preventDefault();
        leaveDialog();
      },
    },
    h("header", h("h2", dialog.title), iconButton("Close", "close", leaveDialog)),
    h("div.padded", dialog.view()),
    messageList(offers),
  );
}

/** @param {(actions: Action[]) => View} offers */
function messageList(offers) {
  const shown = [...messages].map(([text, { tone, actions }]) =>
    h(
      "div.message",
      { key: text, class: tone },
      icon(tone === "good" ? "done" : "warning"),
      h("p", text, offers(actions)),
      iconButton("Dismiss", "close", () => messages.delete(text)),
    ),
  );
  return h("div.messages", { role: "status" }, shown);
}
