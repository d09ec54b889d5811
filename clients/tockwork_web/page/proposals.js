// Proposals: what someone has asked an admin to run, and the decision on one.

import { h } from "./core/dom.js";
import { hasRole, may } from "./core/hub.js";
import { look } from "./core/live.js";
import { hrefBeside } from "./core/route.js";
import {
  ago,
  banner,
  card,
  codeBlock,
  detail,
  empty,
  facts,
  moment,
  pending,
  planRunLink,
  split,
  twoLines,
} from "./parts/blocks.js";
import { actions, button } from "./parts/controls.js";
import { act, askFirst } from "./parts/overlays.js";
import { badge } from "./parts/states.js";
import { paged, selectable, table } from "./parts/tables.js";

/** @typedef {Item<"plan.proposals">} Proposal */
/** @typedef {Result<"plan.review">} Review */

/** The review on show. It holds still, so that what is approved is what was read. @type {Review | undefined} */
let shown;

/** @param {number | undefined} selected */
export function proposals(selected) {
  if (shown?.id !== selected) shown = undefined;
  const { data, error, pager } = paged("plan.proposals", { limit: 50 });
  const rows = data?.items.length
    ? proposalTable(data.items, selected)
    : empty("inbox", "No proposals", "What an assistant may not do by itself, it proposes here.");
  const side = selected !== undefined && proposal(selected);
  return split(card("Proposals", null, data ? rows : pending(error), pager), side, Boolean(side));
}

/** @param {Proposal[]} items @param {number | undefined} selected */
const proposalTable = (items, selected) =>
  table(
    "Proposals",
    items,
    {
      key: ({ id }) => id,
      props: ({ id }) => selectable(id === selected),
      minor: ["Made"],
    },
    {
      Proposal: ({ id, reason }) =>
        twoLines(
          h("a.name", { href: hrefBeside("inbox", "proposals", id) }, `Proposal ${id}`),
          reason,
        ),
      State: ({ state }) => badge(state),
      Made: ({ created }) => ago(created),
    },
  );

/** @param {number} id */
function proposal(id) {
  const { data, error } = look("plan.proposals", { id });
  const [title, back] = [`Proposal ${id}`, hrefBeside("inbox", "proposals")];
  const found = data?.items[0];
  if (!found) {
    return detail(title, null, back, pending(data ? new Error("There is no such one.") : error));
  }
  return detail(
    title,
    badge(found.state),
    back,
    found.run_error && banner("bad", "Why its run stopped", found.run_error),
    facts({
      By: found.proposer,
      Made: moment(found.created),
      Expires: found.state === "pending" && moment(found.expires),
      "Decided by": found.decided_by,
      Run: found.run && actions(planRunLink(found.run), found.run_state && badge(found.run_state)),
    }),
    h("div", h("h3", "Its reason"), h("p.text", found.reason)),
    hasRole("admin")
      ? review(found)
      : h("p.hint", "Only the admin role sees what it would run, and decides."),
  );
}

/** @param {Proposal} proposal */
function review({ id, state }) {
  const { data: latest, error } = look("plan.review", { id });
  const isOpen = state === "pending";
  if (!isOpen || !shown) shown = latest;
  if (!shown || !latest) return pending(error);
  const isOutdated = latest.digest !== shown.digest;
  const catchUp = () => {
    shown = latest;
  };
  const how = shown.atomic ? ", all or nothing" : "";
  return [
    sections(isOpen ? `It would run${how}` : `Its calls${how}`, shown.runs),
    isOpen &&
      (shown.replaces.length
        ? sections("It would replace or act on", shown.replaces)
        : h("p", "It would replace nothing.")),
    isOutdated &&
      banner("warn", "What it would replace has changed", [
        "Read it again before you approve. ",
        button("Show it as it is now", null, catchUp, { class: "inline" }),
      ]),
    isOpen && may("admin") && decision(shown, isOutdated),
  ];
}

/** @param {string} heading @param {Review["runs"]} parts */
const sections = (heading, parts) =>
  h(
    "section.column.review",
    { "aria-label": heading },
    h("h2", heading),
    parts.map(({ title, text }) => codeBlock(title, text)),
  );

/** @param {Review} review @param {boolean} isOutdated */
function decision({ id, digest }, isOutdated) {
  const approve = () =>
    askFirst(
      `Approve proposal ${id}?`,
      "It runs now, once, with your rights.",
      "Approve",
      () => act("plan.approve", { id, digest }),
      "primary",
    );
  const reject = () =>
    askFirst(`Reject proposal ${id}?`, "It cannot be approved afterwards.", "Reject", () =>
      act("plan.reject", { id }),
    );
  return actions(
    button("Approve", "check", approve, { class: "primary", disabled: isOutdated }),
    button("Reject", "close", reject, { class: "danger" }),
  );
}
