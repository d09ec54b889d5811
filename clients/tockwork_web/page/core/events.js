// Following /events, and coming back after the Hub was unreachable.

import { redraw } from "./dom.js";
import { hasSession, identify, request, session } from "./hub.js";
import { fetchWhatIsDue, noteEvent } from "./live.js";

const LONGEST_SILENCE = 25_000; // the Hub speaks at least every 15 seconds
const RETRY = 1000;
const TICK = 100;

let current = new AbortController();

/**
 * Start afresh. A hidden tab follows nothing, since a browser has only six connections to a host.
 * This uses fetch, since EventSource cannot send the session's header.
 */
export async function follow() {
  current.abort();
  current = new AbortController();
  const { signal } = current;
  while (hasSession() && !document.hidden && !signal.aborted) {
    await listen(signal).catch(() => {
      if (!signal.aborted) session.isReachable = false;
    });
    redraw();
    await new Promise((resolve) => setTimeout(resolve, RETRY));
  }
}

/** @param {AbortSignal} stop */
async function listen(stop) {
  const silence = new AbortController();
  let heard = performance.now();
  const ticking = setInterval(() => {
    if (performance.now() - heard > LONGEST_SILENCE) silence.abort();
    else if (session.isReachable) fetchWhatIsDue();
  }, TICK);
  try {
    const { body } = await request("events", { signal: AbortSignal.any([stop, silence.signal]) });
    await identify();
    session.isReachable = true;
    noteEvent("reset", undefined);
    redraw();
    for await (const lines of linesOf(/** @type {NonNullable<typeof body>} */ (body))) {
      heard = performance.now();
      for (const line of lines.filter((each) => each.startsWith("data:"))) {
        const { kind, data } = JSON.parse(line.slice("data:".length));
        noteEvent(kind, data.workflow ?? data.name);
      }
    }
  } finally {
    clearInterval(ticking);
  }
}

/** @param {NonNullable<Response["body"]>} body */
async function* linesOf(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop() ?? "";
    yield lines;
  }
}
