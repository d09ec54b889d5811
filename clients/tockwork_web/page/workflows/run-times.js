// A chart of how long one task ran in each cycle.

import { h } from "../core/dom.js";
import { look } from "../core/live.js";
import { duration } from "../core/words.js";
import { empty, facts, pending } from "../parts/blocks.js";
import { openDialog } from "../parts/overlays.js";
import { strip } from "../parts/strip.js";

const CYCLES = 60;

/** @param {string} name the workflow's @param {string} task */
export function openRunTimes(name, task) {
  const view = () => {
    const { data, error } = look("workflow.tasks", {
      name,
      task,
      newest_first: true,
      limit: CYCLES,
    });
    if (!data) return pending(error);
    const ended = data.items.filter(({ seconds }) => seconds !== null).toReversed();
    if (!ended.length)
      return empty("chart", "No run times yet", "Each shows once its try has ended.");
    const bars = ended.map(({ point, state, seconds }) => ({
      key: point,
      name: point,
      state,
      seconds,
    }));
    return [
      facts(figures(ended)),
      h(
        "div.chart",
        strip("Run time in each cycle", bars, 160),
        h(
          "div.spread.hint",
          h("span", `Cycle ${bars[0].name}`),
          bars.length > 1 && h("span", bars.at(-1)?.name),
        ),
      ),
    ];
  };
  openDialog(`Run times of ${task}`, view, "wide");
}

/** @param {Instance[]} ended oldest first */
function figures(ended) {
  const times = ended.map(({ seconds }) => seconds ?? 0);
  return {
    Latest: duration(times[times.length - 1]),
    Mean: duration(times.reduce((sum, each) => sum + each) / times.length),
    Shortest: duration(Math.min(...times)),
    Longest: duration(Math.max(...times)),
  };
}
