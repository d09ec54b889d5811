// The Nodes page: a card for each node, with its load.

import { h } from "./core/dom.js";
import { may, session } from "./core/hub.js";
import { look } from "./core/live.js";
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

/** @typedef {Item<"node.list">} HubNode */
/** @typedef {{cpu_percent?: number, virtual_memory?: {percent: number}, disk_usage?: {"/": {percent: number}}}} Readings */

/** Every page keeps these at hand, for when its own node stops answering. A standby makes no event. */
export const knownNodes = () =>
  look("node.list", {}, { all: true, every: 5000, nouns: ["node"] }).data?.items ?? [];

/** A standby with the name of a running node is listed as NAME:PORT. @param {HubNode} node @param {Result<"clockwork.status">} status */
export const servesThisPage = ({ name, state }, status) =>
  name.split(":")[0] === status.node && (state === "standby") === status.read_only;

/** @param {string[]} _path @param {Result<"clockwork.status">} status */
export function nodesPage(_path, status) {
  const { data, error } = look("node.list", {}, { all: true, every: 5000 });
  const tile = (/** @type {HubNode} */ node) =>
    h("div", { key: node.name }, (session.isReachable ? nodeCard : unheardCard)(node, status));
  return [
    pageHead("Nodes", `This page is served by ${status.node}`),
    data ? h("div.tiles", data.items.map(tile)) : pending(error),
  ];
}

/** All that is known while the Hub does not answer. @param {HubNode} node @param {Result<"clockwork.status">} status */
const unheardCard = (node, status) =>
  card(
    node.name,
    servesThisPage(node, status) ? badge("down", "not answering") : badge("unknown"),
    padded(facts({ Host: node.host, Address: node.url })),
  );

/** @param {HubNode} node */
function nodeCard(node) {
  const duties = [node.fires && "fires schedules", node.master && "master"].filter(Boolean);
  return card(
    node.name,
    [node.condemned && badge("condemned"), badge(node.state)],
    padded(
      node.overloaded && banner("warn", "It starts no job", node.overloaded),
      node.condemned &&
        h(
          "p",
          node.condemned_in_file
            ? "It takes no workflow while global.cylc lists it as condemned."
            : "It takes no workflow until it is restored.",
        ),
      node.state === "standby"
        ? h("p", "It answers reads, and takes over when the node that has its base folder ends.")
        : node.state !== "down" && load(node),
      facts({
        Host: node.host,
        Address: node.url,
        Started: ago(node.started),
        Duties: duties.join(", "),
        "Last heard": node.state === "down" && ago(node.heard),
        "Running jobs": node.state === "down" && node.running,
        "They are lost at": node.running > 0 && moment(node.lost_at),
      }),
      may("admin") && node.state !== "standby" && controls(node),
    ),
  );
}

/** @param {HubNode} node */
function load({ running, slots, readings }) {
  const { cpu_percent, virtual_memory, disk_usage } = /** @type {Readings} */ (readings);
  const used = {
    Processors: cpu_percent,
    Memory: virtual_memory?.percent,
    Disk: disk_usage?.["/"].percent,
  };
  return [
    meter("Slots", running, slots, `${running} of ${slots} in use`),
    Object.entries(used).map(
      ([label, percent]) =>
        percent !== undefined && meter(label, percent, 100, `${Math.round(percent)}%`),
    ),
  ];
}

/** @param {HubNode} node */
function controls({ name, state, condemned, condemned_in_file }) {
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
      ? !condemned_in_file && button("Restore", null, () => act("node.restore", { name }))
      : careful(
          "Condemn",
          "node.condemn",
          "It takes no new workflow. Those it has move to another node, if one can take them. Its running jobs go on.",
        ),
    state === "up" &&
      careful(
        "Stop",
        "node.stop",
        "Its running jobs go on. Only its own machine can start it again.",
      ),
    state === "down" &&
      careful("Forget", "node.forget", "The jobs that it was running become lost."),
  );
}
