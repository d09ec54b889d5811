// Signing in, by a link's one-time code or by a token.

import { h } from "./core/dom.js";
import { follow } from "./core/events.js";
import { joinSession, session, signInWithCode, signInWithToken } from "./core/hub.js";
import { field, submitButton } from "./parts/controls.js";

let token = "";

/** Whether the URL had a secret. It leaves the address bar and the history at once. */
export async function signInByLink() {
  const [, kind, secret, place] = location.hash.match(/^#(code|session)=([^/]*)(.*)/) ?? [];
  if (!kind) return false;
  history.replaceState(null, "", `#${place || "/schedules"}`);
  await (kind === "code" ? signInWithCode : joinSession)(secret).catch(noteTrouble);
  return true;
}

/** @param {Error} error */
function noteTrouble(error) {
  session.trouble = error.message;
}

async function signIn() {
  await signInWithToken(token.trim()).catch(noteTrouble);
  token = "";
  follow();
}

export function signInPage() {
  document.title = "Sign in · tockwork";
  const type = (/** @type {string} */ text) => {
    token = text;
    session.trouble = "";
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
