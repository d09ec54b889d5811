// The banners about the Hub and the session, above every page.

import { h } from "./core/dom.js";
import { session, takeSessionTo } from "./core/hub.js";
import { href, route } from "./core/route.js";
import { localTime } from "./core/words.js";
import { knownNodes, servesThisPage } from "./nodes.js";
import { banner } from "./parts/blocks.js";
import { button } from "./parts/controls.js";

/** @typedef {Item<"node.list">} HubNode */

const SEEN = "tockwork.takeover"; // the time of the last one that the user dismissed

/** @param {Result<"clockwork.status"> | undefined} status */
export function hubBanners(status) {
  const nodes = knownNodes();
  const here = status && nodes.find((node) => servesThisPage(node, status));
  const others = nodes.filter((node) => node !== here && node.state !== "down" && node.url);
  return [
    !session.isReachable && unreachable(others.map((node) => wayTo(node, here))),
    session.trouble && linkRefused(),
    status?.read_only && readOnly(status.firing_node),
    here && tookOver(here),
  ];
}

/** @param {View[]} ways to the other nodes */
export const unreachable = (ways = []) =>
  banner(
    "bad",
    "The Hub is unreachable",
    ways.length
      ? "What you see may be old. If this node has ended, another goes on with its work:"
      : "What you see may be old. This page keeps trying, and goes on once the Hub is back at this address.",
    ways.length > 0 && h("span.actions", ways),
  );

/** A node on this machine is opened under the page's own host name, which the cookie is for. @param {HubNode} node @param {HubNode} [here] */
function wayTo({ name, host, url }, here) {
  const address = new URL(url ?? "");
  const [text, place] = [`Go to ${name}`, href(...route()).slice(1)];
  if (host === here?.host) {
    address.hostname = location.hostname;
    return button(text, null, () => takeSessionTo(address.origin, place));
  }
  if (["0.0.0.0", "[::]"].includes(address.hostname)) address.hostname = host;
  return button(text, null, () => location.assign(`${address.origin}/#${place}`));
}

const linkRefused = () =>
  banner("warn", "That link did not sign you in", session.trouble, [
    `You are still signed in as before: as ${session.user?.name}, with the ${session.user?.role} role. `,
    dismiss(() => Object.assign(session, { trouble: "" })),
  ]);

/** @param {string | null} node */
const readOnly = (node) =>
  banner(
    "warn",
    "This page is read-only",
    `${node ? `The node ${node}` : "Another node"}, on the same base folder, fires these schedules. This node takes over when that one ends.`,
  );

/** @param {HubNode} node */
const tookOver = ({ took_over }) =>
  took_over &&
  took_over.time !== localStorage.getItem(SEEN) &&
  banner("calm", "This node has taken over", [
    `It took over from ${took_over.node} (${took_over.url}) on ${localTime(took_over.time)}. `,
    dismiss(() => localStorage.setItem(SEEN, took_over.time)),
  ]);

/** @param {() => unknown} onclick */
const dismiss = (onclick) => button("Dismiss", null, onclick, { class: "inline" });
