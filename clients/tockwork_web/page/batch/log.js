// The end of a job's log, which follows the job unless the user has scrolled up.

import { h } from "../core/dom.js";
import { call } from "../core/hub.js";
import { look } from "../core/live.js";
import { pending } from "../parts/blocks.js";
import { button } from "../parts/controls.js";
import { tellRefusal } from "../parts/overlays.js";

const TAIL = { tail: 2000, max_bytes: 256 * 1024 };
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colours begin with one
const COLOURS = /\x1b\[[0-9;]*[A-Za-z]/g;

/** @type {WeakSet<Element>} */
const scrolledUp = new WeakSet();

/** @param {number} id @param {number} [attempt] by default the latest */
export function jobLog(id, attempt) {
  const isRunning = look("job.get", { id }).data?.state === "running";
  const { data, error } = look(
    "job.log",
    { id, attempt, ...TAIL },
    isRunning ? { every: 700 } : {},
  );
  if (!data) return pending(error);
  return h(
    "div.log",
    { key: `${id}.${data.attempt}` },
    h(
      "pre",
      { tabindex: 0, role: "log", "aria-label": "Output", onscroll: noteScroll, drawn: followEnd },
      data.text.replace(COLOURS, "") ||
        h("span.quiet", isRunning ? "Nothing is printed yet." : "Nothing was printed."),
    ),
    h(
      "footer.pager",
      h(
        "span.hint",
        `Attempt ${data.attempt}`,
        data.start > 0 && ", its end only",
        isRunning && ", live",
      ),
      data.size > 0 && button("Download", "down", () => download(id, data).catch(tellRefusal)),
    ),
  );
}

/** @param {Happening} event */
function noteScroll({ target }) {
  if (target.scrollHeight - target.scrollTop - target.clientHeight > 8) scrolledUp.add(target);
  else scrolledUp.delete(target);
}

/** @param {HTMLElement} element */
function followEnd(element) {
  if (!scrolledUp.has(element)) element.scrollTop = element.scrollHeight;
}

/** @param {number} id @param {Result<"job.log">} log */
async function download(id, { attempt, size }) {
  const parts = [];
  for (let offset = 0; offset < size; ) {
    const { text, end } = await call("job.log", { id, attempt, offset });
    parts.push(text);
    offset = end > offset ? end : size;
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts, { type: "text/plain" }));
  link.download = `job-${id}.${attempt}.log`;
  link.click();
  URL.revokeObjectURL(link.href);
}
