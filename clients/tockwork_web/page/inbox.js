// The Inbox page: the notices that wait for someone to see them, and the proposals.

import { h } from "./core/dom.js";
import { may } from "./core/hub.js";
import { look } from "./core/live.js";
import { href } from "./core/route.js";
import { counted, withTimes } from "./core/words.js";
import { offers } from "./parts/advice.js";
import { ago, card, empty, jobLink, pageHead, pending } from "./parts/blocks.js";
import { button, tabs } from "./parts/controls.js";
import { act, askFirst } from "./parts/overlays.js";
import { badge } from "./parts/states.js";
import { paged } from "./parts/tables.js";
import { proposals } from "./proposals.js";

/** By a notice's kind or its noun, where its subject is shown. @type {Record<string, (subject: string) => string>} */
const PLACES = {
  schedule: (name) => href("schedules", "show", name),
  workflow: (name) => href("workflows", name),
  "plan.proposed": () => href("inbox", "proposals"),
  notifier: () => href("settings"),
  plan: () => href("batch", "plans"),
  node: () => href("nodes"),
};

/** @param {string[]} path */
export function inboxPage([view, id]) {
  const unread = look("inbox.list", { limit: 1 }).data?.unread ?? 0;
  const waiting = look("plan.proposals", { state: "pending" }).data?.items.length;
  const [isAll, isProposals] = [view === "all", view === "proposals"];
  return [
    pageHead(
      "Inbox",
      counted(unread, "unread notice"),
      tabs("Inbox", [
        ["Unread", href("inbox"), !isAll && !isProposals],
        ["All", href("inbox", "all"), isAll],
        [waiting ? `Proposals (${waiting})` : "Proposals", href("inbox", "proposals"), isProposals],
      ]),
    ),
    isProposals ? proposals(id ? Number(id) : undefined) : notices(isAll),
  ];
}

/** @param {boolean} all */
function notices(all) {
  const { data, error, pager } = paged("inbox.list", { all, limit: 50 });
  const list = data?.items.length
    ? h("ul.notices", data.items.map(notice))
    : empty(
        "inbox",
        "Nothing needs a look",
        "Failures, stalls and the messages of notify jobs arrive here.",
      );
  const clear = button("Acknowledge all", "check", () =>
    askFirst(
      `Acknowledge ${counted(data?.unread ?? 0, "notice")}?`,
      "Those on other pages count too. All stay listed under All.",
      "Acknowledge all",
      () => act("inbox.ack", { all: true }),
      "primary",
    ),
  );
  return card(
    "Notices",
    may("operate") && Boolean(data?.unread) && clear,
    data ? list : pending(error),
    pager,
  );
}

/** @param {Item<"inbox.list">} notice */
function notice(notice) {
  const { id, kind, subject, message, job, count, last, acknowledged, deliveries } = notice;
  const [noun] = kind.split(".");
  const place = (PLACES[kind] ?? PLACES[noun])?.(subject);
  const sent = deliveries.map(({ notifier, state, error }) =>
    h("p.hint", badge(state, `${notifier}: ${state}`), " ", error),
  );
  return h(
    "li",
    { key: id, class: !acknowledged && "unread" },
    h(
      "div",
      h("p.name", place ? h("a", { href: place }, subject) : subject),
      h("p.text", kind === "reminder" ? message : withTimes(message, { [noun]: subject })),
      offers(notice.actions),
      h(
        "p.hint.actions",
        h("code", kind),
        ago(last),
        count > 1 && h("span", counted(count, "time")),
        jobLink(job),
      ),
      sent,
    ),
    may("operate") &&
      !acknowledged &&
      button("Acknowledge", null, () => act("inbox.ack", { ids: [id] })),
  );
}
