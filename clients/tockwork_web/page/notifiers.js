// Adding, testing and removing notifiers, on the Settings page.

import { h } from "./core/dom.js";
import { may } from "./core/hub.js";
import { look } from "./core/live.js";
import { card, empty, pending } from "./parts/blocks.js";
import { actions, button, field, submitButton } from "./parts/controls.js";
import { act, askFirst, closeDialog, openDialog, tell } from "./parts/overlays.js";

export function notifiersCard() {
  const { data, error } = look("notifier.list", { all: true }, { all: true });
  const rows = data?.items.length
    ? data.items.map(row)
    : empty("inbox", "No notifiers", "Notices reach only the Inbox, so nobody is told of them.");
  const adding = may("admin") && button("Add notifier", "plus", add);
  return card("Notifiers", adding, data ? rows : pending(error));
}

/** @param {Item<"notifier.list">} notifier */
const row = ({ name }) =>
  h(
    "div.setting",
    { key: name, role: "group", "aria-label": name },
    h("span.name", name),
    may("admin") &&
      actions(
        button("Send a test", null, () => test(name)),
        button("Remove", null, () => remove(name), { class: "danger" }),
      ),
  );

/** @param {string} name */
async function test(name) {
  const result = await act("notifier.test", { name });
  if (result?.error) tell("bad", `The test to ${name} failed. ${result.error}`);
  else if (result) tell("good", `Sent a test to ${name}.`);
}

/** @param {string} name */
const remove = (name) =>
  askFirst(`Remove ${name}?`, "It is sent nothing more, and its URL is deleted.", "Remove", () =>
    act("notifier.remove", { name }),
  );

function add() {
  const typed = { name: "", url: "" };
  const save = async () => {
    const args = { name: typed.name.trim(), url: typed.url.trim() || undefined };
    if (!(await act("notifier.add", args))) return;
    closeDialog();
    await test(args.name);
  };
  openDialog("Add notifier", () =>
    h(
      "form.column",
      { onsubmit: save },
      field("Name", typed.name, (name) => Object.assign(typed, { name }), {
        autofocus: true,
        placeholder: "phone",
      }),
      field("URL", typed.url, (url) => Object.assign(typed, { url }), {
        class: "mono",
        required: typed.name.trim() !== "desktop",
        hint: "An Apprise URL, such as ntfys://ntfy.sh/TOPIC or mailtos://USER:PASSWORD@HOST. It is kept in tockwork.toml, and never shown again.",
      }),
      actions(submitButton("Add and test", typed.name.trim() !== "")),
    ),
  );
}
