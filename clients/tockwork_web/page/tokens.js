// Making and revoking tokens, on the Settings page.

import { h } from "./core/dom.js";
import { ago, card, pending } from "./parts/blocks.js";
import { actions, button, field, select, submitButton } from "./parts/controls.js";
import { act, askFirst, openDialog } from "./parts/overlays.js";
import { paged, table } from "./parts/tables.js";

const ROLES = [
  ["read", "read: may look"],
  ["operate", "operate: may also schedule and steer"],
  ["admin", "admin: may also run any code"],
];

export function tokensCard() {
  const { data, error, pager } = paged("token.list", { limit: 20 });
  const rows = table(
    "Tokens",
    data?.items ?? [],
    { key: ({ name, created }) => name + created, minor: ["Made"] },
    {
      Name: ({ name }) => h("span.name", name),
      Role: ({ role }) => role,
      Made: ({ created }) => ago(created),
      Action: ({ name }) => button("Revoke", null, () => revoke(name), { class: "plain danger" }),
    },
  );
  return card("Tokens", button("New token", "plus", create), data ? rows : pending(error), pager);
}

/** @param {string} name */
const revoke = (name) =>
  askFirst(
    `Revoke ${name}?`,
    "It stops working at once, as does every session that began with it.",
    "Revoke",
    () => act("token.revoke", { name }),
  );

function create() {
  /** @type {Args<"token.create">} */
  const args = { name: "", role: "read" };
  const save = async () => {
    const made = await act("token.create", args);
    if (!made) return;
    openDialog(`The token ${made.name}`, () => [
      h("p", "Copy it now. It is not shown again."),
      h("pre.code.secret", made.token),
    ]);
  };
  openDialog("New token", () =>
    h(
      "form.column",
      { onsubmit: save },
      field("Name", args.name, (name) => Object.assign(args, { name }), { autofocus: true }),
      select("Role", args.role, (role) => Object.assign(args, { role }), ROLES),
      actions(submitButton("Create", args.name !== "")),
    ),
  );
}
