// Signing in, by a link's one-time code or by a token.

import { h } from "./core/dom.js";
import { follow } from "./core/events.js";
import { session, signInWithCode, signInWithToken } from "./core/hub.js";
import { field, submitButton } from "./parts/controls.js";
import { closeDialog } from "./parts/overlays.js";

let token = "";

/** Whether the URL had a code. It leaves the address bar and the history at once. */
export async function takeCodeFromLink() {
  const code = location.hash.match(/^#code=(.*)/)?.[1];
  if (code === undefined) return false;
  history.replaceState(null, "", "#/schedules");
  await signInWithCode(code).catch(noteTrouble);
  return true;
}

/** @param {Error} error */
function noteTrouble(error) {
  session.trouble = error.message;
}

async function signIn() {
  closeDialog(); // that the last session left open
  await signInWithToken(token.trim()).catch(noteTrouble);
  token = "";
  follow();
}

export function signInPage() {
  document.title = "Sign in · tockwork";
  const type = (/** @type {string} */ text) => {
    token = text;
  };
  return h(
    "main.sign-in",
    h("img", { src: "page/icon.svg", alt: "", width: 52, height: 52 }),
    h("h1", "Sign in to tockwork"),
    h(
      "form.card.padded",
      { onsubmit: signIn },
      h("p", "Run this where the Hub runs, and it opens this page signed in:"),
      h("pre.code", "tockwork open"),
      field("Token", token, type, {
        type: "password",
        added: (input) => input.focus(),
        hint: "Or paste a token. The owner's is in the file “token” in the base folder.",
        fault: session.trouble,
      }),
      submitButton("Sign in", true),
    ),
  );
}
