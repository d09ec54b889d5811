// The Schedules page: the list, and beside it the timeline, one schedule or a new one.

import { h } from "../core/dom.js";
import { may } from "../core/hub.js";
import { filter, goBeside, href, hrefBeside } from "../core/route.js";
import { fromNow, wallTime } from "../core/words.js";
import { banner, card, empty, pageHead, pending, split, twoLines } from "../parts/blocks.js";
import { actions, button, searchBox, toggle } from "../parts/controls.js";
import { act } from "../parts/overlays.js";
import { badge } from "../parts/states.js";
import { paged, selectable, table } from "../parts/tables.js";
import { scheduleDetail } from "./detail.js";
import { editor } from "./editor.js";
import { timeline } from "./timeline.js";

/** @param {string[]} path @param {Result<"clockwork.status">} status */
export function schedulesPage([view, name], status) {
  const selected = view === "show" ? name : undefined;
  const isNew = view === "new" && may("operate");
  const side = isNew ? editor(null, status.zone) : selected && scheduleDetail(selected);
  return [
    pageHead(
      "Schedules",
      status.firing_node ? `Fired by the node ${status.firing_node}` : "No node fires them now",
      may("operate") &&
        button("New", "plus", () => goBeside("schedules", "new"), { class: "primary" }),
    ),
    !status.run_schedules && switchedOff(status),
    split(list(selected, status.zone), side || timeline(status), Boolean(side)),
  ];
}

/** @param {Result<"clockwork.status">} status */
const switchedOff = ({ firing_node }) =>
  banner("warn", '"Run stored schedules" is off', [
    firing_node ? `This node leaves them to ${firing_node}. ` : "Nothing fires. ",
    "The switch is in ",
    h("a", { href: href("settings") }, "Settings"),
    ", under Schedules.",
  ]);

/** @param {string | undefined} selected @param {string} usualZone */
function list(selected, usualZone) {
  const [typed, type] = filter("search");
  const search = typed.trim() || undefined;
  const { data, error, pager } = paged("clockwork.list", { search, limit: 50 }, { keep: true });
  const box = searchBox("Search names and rules", typed, type);
  const rows = data?.items.length ? scheduleTable(data.items, selected, usualZone) : none(search);
  return card("Stored schedules", box, data ? rows : pending(error), pager);
}

/** @param {Schedule[]} schedules @param {string | undefined} selected @param {string} usualZone */
const scheduleTable = (schedules, selected, usualZone) =>
  table(
    "Schedules",
    schedules,
    {
      key: ({ name }) => name,
      props: ({ name }) => selectable(name === selected),
      minor: ["Next time"],
    },
    {
      On: onBox,
      Schedule: (each) => [
        twoLines(
          h("a.name", { href: hrefBeside("schedules", "show", each.name) }, each.name),
          each.zone === usualZone ? each.words : `${each.words} (${each.zone})`,
        ),
        each.next && h("div.hint.instead", `Next: ${wallTime(each.next)}`),
      ],
      "Next time": nextTime,
      "Last run": ({ last, overdue }) =>
        actions(
          last ? badge(last.outcome) : h("span.hint", "None\u00a0yet"),
          overdue && badge("overdue"),
        ),
    },
  );

/** @param {Schedule} schedule */
function onBox({ name, paused }) {
  if (!may("operate")) return paused ? "Off" : "On";
  return toggle("On", !paused, (on) => act(on ? "clockwork.resume" : "clockwork.pause", { name }));
}

/** @param {Schedule} schedule */
function nextTime({ next, paused, finished }) {
  if (next) return twoLines(h("time", { datetime: next }, wallTime(next)), fromNow(next));
  return h("span.hint", paused ? "Paused" : finished ? "Finished" : "None");
}

/** @param {string | undefined} search */
function none(search) {
  if (search) return empty("clock", "No schedule matches", "Try fewer letters.");
  const step = may("operate") ? " Push New, then type a name, a rule and a command." : "";
  return empty(
    "clock",
    "No schedules yet",
    `A schedule starts a job at fixed times, as every night at 02:00.${step}`,
  );
}
