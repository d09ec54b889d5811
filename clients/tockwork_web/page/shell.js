// What is around every page, such as the bar with the apps menu.

import { batchPage } from "./batch/page.js";
import { h } from "./core/dom.js";
import { session, signOut } from "./core/hub.js";
import { look } from "./core/live.js";
import { href, route } from "./core/route.js";
import { hubBanners, unreachable } from "./hub-banners.js";
import { inboxPage } from "./inbox.js";
import { nodesPage } from "./nodes.js";
import { offers } from "./parts/advice.js";
import { empty, pending } from "./parts/blocks.js";
import { iconButton } from "./parts/controls.js";
import { icon } from "./parts/icons.js";
import { askToDiscard, hasUnsaved, overlays } from "./parts/overlays.js";
import { schedulesPage } from "./schedules/page.js";
import { settingsPage } from "./settings.js";
import { workflowsPage } from "./workflows/page.js";

/**
 * @typedef {object} App
 * @property {string} name @property {string} about
 * @property {import("./parts/icons.js").Icon} shape
 * @property {(path: string[], status: Result<"clockwork.status">) => View} page
 */

/** @type {App[]} */
const APPS = [
  { name: "Schedules", about: "Jobs at fixed times", shape: "clock", page: schedulesPage },
  { name: "Batch", about: "Jobs, queues and plans", shape: "stack", page: batchPage },
  { name: "Workflows", about: "Graphs of tasks", shape: "graph", page: workflowsPage },
  { name: "Inbox", about: "What needs a look", shape: "inbox", page: inboxPage },
  { name: "Nodes", about: "Where jobs run", shape: "server", page: nodesPage },
  { name: "Settings", about: "Node, notifiers, tokens", shape: "sliders", page: settingsPage },
];

export function shell() {
  if (!session.user) return h("main", session.isReachable ? pending() : unreachable());
  const [slug = "schedules", ...path] = route();
  const app = APPS.find(({ name }) => name.toLowerCase() === slug);
  const { data: status, error } = look("clockwork.status", {});
  session.isReadOnly = Boolean(status?.read_only);
  document.title = `${app?.name ?? "No such page"} · tockwork`;
  return [
    bar(app),
    h(
      "main",
      { key: slug, added: () => scrollTo(0, 0) },
      hubBanners(status),
      status ? (app?.page ?? noSuchPage)(path, status) : pending(error),
    ),
    overlays(offers),
  ];
}

/** @param {App | undefined} here */
function bar(here) {
  const unread = look("inbox.list", { limit: 1 }).data?.unread ?? 0;
  const link = (/** @type {App} */ app, /** @type {View} */ inside) =>
    h("a", { href: href(app.name.toLowerCase()), "aria-current": app === here && "page" }, inside);
  const count = (/** @type {App} */ app) =>
    app.name === "Inbox" && unread > 0 && h("span.count", { title: "Unread" }, unread);
  const entry = (/** @type {App} */ app) =>
    link(app, [
      icon(app.shape),
      h("span", app.name, count(app)),
      h("small", { "aria-hidden": true }, app.about),
    ]);
  const close = () => document.getElementById("apps")?.hidePopover();
  const { isReachable, user } = session;
  return h(
    "header.bar",
    h(
      "button.button.bare",
      { popovertarget: "apps", "aria-label": "Apps menu", title: "Apps" },
      icon("apps"),
    ),
    h(
      "nav.apps",
      { id: "apps", popover: "auto", "aria-label": "Apps", onclick: close },
      APPS.map(entry),
    ),
    h("a.brand", { href: href() }, h("img", { src: "page/icon.svg", alt: "" }), "tockwork"),
    h(
      "nav.shortcuts",
      { "aria-label": "Pages" },
      APPS.map((app) => link(app, [app.name, count(app)])),
    ),
    h("span.link", { class: isReachable ? "good" : "bad" }, isReachable ? "Live" : "Offline"),
    h("span.user", user?.name, user?.name !== user?.role && ` (${user?.role})`),
    iconButton("Sign out", "leave", () => (hasUnsaved() ? askToDiscard(signOut) : signOut())),
  );
}

const noSuchPage = () => empty("apps", "There is no such page", "The apps menu lists them all.");
