// The Nodes page: a card for each node, with its load.

import { h } from "./core/dom.js";
import { may } from "./core/hub.js";
import {
  ago,
  banner,
  card,
  facts,
  meter,
  moment,
  padded,
  pageHead,
  pending,
} from "./parts/blocks.js";
import { actions, button } from "./parts/controls.js";
import { act, askFirst } from "./parts/overlays.js";
import { badge } from "./parts/states.js";
import { paged } from "./parts/tables.js";

/** @typedef {Item<"node.list">} HubNode */
/** @typedef {{cpu_percent?: number, virtual_memory?: {percent: number}, disk_usage?: {"/": {percent: number}}}} Readings */

/** @param {string[]} _path @param {Result<"clockwork.status">} status */
export function nodesPage(_path, status) {
  const { data, error, pager } = paged("node.list", { limit: 50 }, { every: 5000 });
  return [
    pageHead("Nodes", `This page is served by ${status.node}`),
    data
      ? h(
          "div.tiles",
          data.items.map((node) => h("div", { key: node.name }, nodeCard(node))),
        )
      : pending(error),
    pager,
  ];
}

/** @param {HubNode} node */
function nodeCard(node) {
  const duties = [node.fires && "fires schedules", node.master && "master"].filter(Boolean);
  return card(
    node.name,
    [node.condemned && badge("condemned"), badge(node.state)],
    padded(
      node.overloaded && banner("warn", "It starts no job", node.overloaded),
      meter("Slots", node.running, node.slots, `${node.running} of ${node.slots} in use`),
      node.state !== "down" && load(/** @type {Readings} */ (node.readings)),
      facts({
        Host: node.host,
        Address: node.url,
        Started: ago(node.started),
        Duties: duties.join(", "),
        "Last heard": node.state === "down" && ago(node.heard),
        "Its jobs are lost at": moment(node.lost_at),
      }),
      may("admin") && node.state !== "standby" && controls(node),
    ),
  );
}

/** @param {Readings} readings */
function load({ cpu_percent, virtual_memory, disk_usage }) {
  const used = {
    Processors: cpu_percent,
    Memory: virtual_memory?.percent,
    Disk: disk_usage?.["/"].percent,
  };
  return Object.entries(used).map(
    ([label, percent]) =>
      percent !== undefined && meter(label, percent, 100, `${Math.round(percent)}%`),
  );
}

/** @param {HubNode} node */
function controls({ name, state, condemned }) {
  /** @param {string} verb @param {"node.stop" | "node.condemn" | "node.forget"} task @param {string} effect */
  const careful = (verb, task, effect) =>
    button(
      verb,
      null,
      () => askFirst(`${verb} ${name}?`, effect, verb, () => act(task, { name })),
      { class: "danger" },
    );
  return actions(
    condemned
      ? button("Restore", null, () => act("node.restore", { name }))
      : careful("Condemn", "node.condemn", "Its workflows move to other nodes."),
    state === "up" &&
      careful("Stop", "node.stop", "It ends gracefully. Only its own machine can start it again."),
    state === "down" &&
      careful("Forget", "node.forget", "The jobs that it was running become lost."),
  );
}
