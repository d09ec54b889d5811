// The Workflows page: the list, or one workflow with its controls.

import { h } from "../core/dom.js";
import { may } from "../core/hub.js";
import { look } from "../core/live.js";
import { href } from "../core/route.js";
import { ago, card, empty, pageHead, pending, twoLines } from "../parts/blocks.js";
import { actions, button, select, tabs } from "../parts/controls.js";
import { act, askFirst, closeDialog, openDialog } from "../parts/overlays.js";
import { badge } from "../parts/states.js";
import { paged, selectable, table } from "../parts/tables.js";
import { banners } from "./banners.js";
import { broadcastsCard } from "./broadcasts.js";
import { graphCard } from "./graph.js";
import { eventsCard, tasksCard } from "./lists.js";
import { rerunBanner } from "./rerun.js";
import { runsCard } from "./runs.js";
import { openStart } from "./start.js";

/** @type {Record<string, (workflow: Workflow) => View>} */
const VIEWS = {
  Graph: graphCard,
  Table: tasksCard,
  Broadcasts: broadcastsCard,
  Events: eventsCard,
  Runs: runsCard,
};
const STOPS = [
  ["clean", "Let its running jobs end first"],
  ["now", "Stop now, and leave its jobs running"],
  ["kill", "Kill its running jobs"],
];

/** @param {string[]} path */
export function workflowsPage([name, view = "graph"]) {
  return name
    ? workflowPage(name, view)
    : [pageHead("Workflows", "Graphs of tasks, once or in cycles"), list()];
}

function list() {
  const { data, error, pager } = paged("workflow.list", { limit: 50 });
  const rows = data?.items.length
    ? workflowTable(data.items)
    : empty(
        "graph",
        "No workflows yet",
        "Store a folder that holds a flow.cylc, then play it here.",
        h("pre.code", "tockwork workflow put FOLDER"),
      );
  return card("Stored workflows", null, data ? rows : pending(error), pager);
}

/** @param {Workflow[]} workflows */
const workflowTable = (workflows) =>
  table(
    "Workflows",
    workflows,
    {
      key: ({ name }) => name,
      props: () => selectable(),
      minor: ["Tasks", "Started"],
    },
    {
      Workflow: ({ name, reason }) =>
        twoLines(h("a.name", { href: href("workflows", name) }, name), reason),
      State: ({ state }) => badge(state),
      Tasks: (workflow) => actions(counts(workflow)),
      Started: ({ started }) => ago(started),
    },
  );

/** @param {Workflow} workflow */
const counts = ({ counts = {} }) =>
  Object.entries(counts).map(([state, count]) =>
    badge(state, `${count.toLocaleString("en")} ${state}`),
  );

/** @param {string} name @param {string} view */
function workflowPage(name, view) {
  const { data: workflow, error } = look("workflow.get", { name });
  const back = h("a", { href: href("workflows") }, "Workflows");
  if (!workflow) return [error && pageHead(name, back), pending(error)];
  const names = Object.keys(VIEWS);
  const here = names.find((each) => each.toLowerCase() === view) ?? "Graph";
  const { run, node, state, mode, played_with } = workflow;
  const start = played_with?.start ?? played_with?.start_tasks;
  return [
    pageHead(
      [name, badge(state)],
      [
        back,
        ` · run ${run}`,
        Boolean(start) && ` · from ${start}`,
        mode !== "live" && ` · ${mode} mode`,
        node && ` · on ${node}`,
      ],
      may("operate") && controls(workflow),
    ),
    banners(workflow),
    rerunBanner(name),
    h(
      "div.spread",
      tabs(
        "Views",
        names.map((each) => [each, href("workflows", name, each.toLowerCase()), each === here]),
      ),
      actions(counts(workflow)),
    ),
    h("div", { key: `${name} ${here}` }, VIEWS[here](workflow)),
  ];
}

/** @param {Workflow} workflow */
function controls(workflow) {
  const { name, state } = workflow;
  const isGoing = state === "running" || state === "stalled";
  const fresh = state === "completed";
  const play = () => act("workflow.play", { name, fresh });
  const askToPlayAgain = () =>
    askFirst(
      `Play ${name} again?`,
      "A new run starts from the beginning, and every task runs again.",
      "Play again",
      play,
      "primary",
    );
  return [
    isGoing
      ? button("Pause", "pause", () => act("workflow.pause", { name }), { key: "play" })
      : button(fresh ? "Play again" : "Play", "play", fresh ? askToPlayAgain : play, {
          key: "play",
          class: "primary",
        }),
    isGoing || state === "paused"
      ? button("Stop", "stop", () => askHowToStop(name))
      : button("Play from…", null, () => openStart(workflow)),
  ];
}

/** @param {string} name */
function askHowToStop(name) {
  /** @type {Args<"workflow.stop">} */
  const args = { name, mode: "clean" };
  const stop = async () => (await act("workflow.stop", args)) && closeDialog();
  openDialog(`Stop ${name}?`, () => [
    select("How", args.mode ?? "", (mode) => Object.assign(args, { mode }), STOPS, {
      hint: "Play takes it up again where it stopped.",
    }),
    actions(
      button("Go back", null, closeDialog),
      button("Stop", null, stop, { class: "primary danger" }),
    ),
  ]);
}
