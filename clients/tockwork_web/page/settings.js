// The Settings page: this node's settings, notifiers, tokens, and the page's look.

import { h } from "./core/dom.js";
import { edits } from "./core/edits.js";
import { may } from "./core/hub.js";
import { setTheme, theme } from "./core/theme.js";
import { knownNodes, servesThisPage } from "./nodes.js";
import { notifiersCard } from "./notifiers.js";
import { card, facts, padded, pageHead, twoLines } from "./parts/blocks.js";
import { actions, field, select, submitButton, toggle } from "./parts/controls.js";
import { act } from "./parts/overlays.js";
import { tokensCard } from "./tokens.js";

/** @typedef {Record<string, unknown>} Settings */

const NUMBERS = [
  ["slots", "Slots", "Jobs that this node runs at once."],
  ["kill_grace", "Kill grace", "Seconds between TERM and KILL."],
  ["max_load", "Load limit", "No job starts above this load average."],
  ["max_memory", "Memory limit", "No job starts above this percentage."],
];
const THEMES = [
  ["light dark", "As the system"],
  ["light", "Light"],
  ["dark", "Dark"],
];

/** @param {string[]} _path @param {Result<"clockwork.status">} status */
export function settingsPage(_path, status) {
  const settings = knownNodes().find((node) => servesThisPage(node, status))?.settings;
  return h(
    "div.column.narrow",
    pageHead("Settings", `Of the node ${status.node}. They last through a restart.`),
    card(
      "Schedules",
      null,
      switchRow(
        "run_schedules",
        status.run_schedules,
        "Run stored schedules",
        "Whether this node may be the one that fires them.",
      ),
    ),
    settings && [
      card("Jobs", null, numbers(settings)),
      card(
        "Several nodes",
        null,
        switchRow(
          "master",
          settings.master,
          "May be the master",
          "The master moves jobs between nodes.",
        ),
        switchRow(
          "transfer",
          settings.transfer,
          "Transfer jobs",
          "Whether the master may move jobs off this node.",
        ),
      ),
    ],
    notifiersCard(),
    may("admin") && tokensCard(),
    card("This browser", null, padded(select("Theme", theme(), setTheme, THEMES))),
  );
}

/** @param {string} key @param {boolean | undefined} isOn @param {string} label @param {string} hint */
function switchRow(key, isOn, label, hint) {
  const set = (/** @type {boolean} */ on) => act("node.settings", { settings: { [key]: on } });
  return h(
    "div.setting",
    h("div", twoLines(h("span.name", label), hint)),
    may("admin") ? toggle(label, Boolean(isOn), set, { role: "switch" }) : isOn ? "On" : "Off",
  );
}

/** @param {Settings} settings */
function numbers(settings) {
  if (!may("admin")) {
    return padded(
      facts(
        Object.fromEntries(NUMBERS.map(([key, label]) => [label, `${settings[key] ?? "None"}`])),
      ),
    );
  }
  const fields = NUMBERS.map(([key, label, hint]) =>
    field(label, edits.get(key) ?? `${settings[key] ?? ""}`, (text) => edits.set(key, text), {
      ...{ type: "number", min: 0, step: "any", placeholder: "Default", hint },
    }),
  );
  return h(
    "form.padded",
    { onsubmit: saveNumbers },
    h("div.fields", fields),
    actions(submitButton("Save", edits.size > 0)),
  );
}

async function saveNumbers() {
  const settings = Object.fromEntries(
    [...edits].map(([key, text]) => [key, text ? Number(text) : null]),
  );
  if (await act("node.settings", { settings }, "Saved.")) edits.clear();
}
