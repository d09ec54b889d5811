// The end of a job's log. It follows the job, but holds still while the user reads or selects.

import { h, redraw } from "../core/dom.js";
import { call } from "../core/hub.js";
import { look } from "../core/live.js";
import { pending } from "../parts/blocks.js";
import { button } from "../parts/controls.js";
import { tellRefusal } from "../parts/overlays.js";
import { badge } from "../parts/states.js";

const TAIL = { tail: 2000, max_bytes: 256 * 1024 };
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colours begin with one
const COLOURS = /\x1b\[[0-9;?]*[A-Za-z]/g;

/** The log that was last drawn. @type {{key: string, log: Result<"job.log">, text: string, element: HTMLElement} | undefined} */
let drawn;

/** @param {number} id @param {number} [chosen] an attempt; by default the latest */
export function jobLog(id, chosen) {
  const { data: job, error: refusal } = look("job.get", { id });
  if (!job) return pending(refusal);
  const attempt = chosen ?? job.attempt;
  const key = `${id}.${attempt}`;
  const { state } = job.attempts.find((each) => each.attempt === attempt) ?? job;
  const isLive = state === "running";
  const before = drawn?.key === key && drawn.element.isConnected ? drawn : undefined;
  const isHeld = before && isBeingRead(before.element);
  const part = isHeld ? { offset: before.log.start } : TAIL; // from a fixed start, it only grows
  const args = { id, attempt: attempt || undefined, ...part };
  const { data: log = before?.log, error } = look("job.log", args, isLive ? { every: 700 } : {});
  if (!log) return pending(error);
  const text = before?.log === log ? before.text : asOnATerminal(log.text);
  const follow = (/** @type {HTMLElement} */ element) => {
    drawn = { key, log, text, element };
    if (!isHeld) element.scrollTop = element.scrollHeight;
  };
  return h(
    "div.log",
    { key },
    h(
      "pre",
      { tabindex: 0, role: "log", "aria-label": "Output", onscroll: redraw, drawn: follow },
      text || h("span.quiet", whyEmpty(log, isLive)),
    ),
    h(
      "footer.pager",
      badge(state),
      h(
        "span.hint",
        attempt > 0 && `Attempt ${attempt} of ${job.attempt}`,
        log.start > 0 && ", its end only",
        isLive && (isHeld ? ", held while you read" : ", live"),
      ),
      log.size > 0 && button("Download", "down", () => download(id, log).catch(tellRefusal)),
    ),
  );
}

/** @param {HTMLElement} element */
function isBeingRead(element) {
  const selection = getSelection();
  const hasSelection = selection?.type === "Range" && element.contains(selection.anchorNode);
  return hasSelection || element.scrollHeight - element.scrollTop - element.clientHeight > 8;
}

/** After a carriage return a line is drawn anew, as a progress bar's is. @param {string} text */
const asOnATerminal = (text) =>
  text
    .replace(COLOURS, "")
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n");

/** @param {Result<"job.log">} log @param {boolean} isLive */
function whyEmpty({ found, attempt }, isLive) {
  if (isLive || attempt === 0) return "Nothing is printed yet.";
  return found ? "Nothing was printed." : "There is no log. It was deleted, or the job wrote none.";
}

/** @param {number} id @param {Result<"job.log">} log */
async function download(id, { attempt, size }) {
  const parts = [];
  for (let offset = 0; offset < size; ) {
    const { text, end } = await call("job.log", { id, attempt, offset, base64: true });
    parts.push(Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)));
    offset = end > offset ? end : size;
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts, { type: "text/plain" }));
  link.download = `job-${id}.${attempt}.log`;
  link.click();
  URL.revokeObjectURL(link.href);
}
