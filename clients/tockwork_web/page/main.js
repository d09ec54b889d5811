// Starting the page, and moving about in it.

import { mount, redraw } from "./core/dom.js";
import { edits } from "./core/edits.js";
import { follow } from "./core/events.js";
import { hasSession, isSessionKey, session } from "./core/hub.js";
import { looking } from "./core/live.js";
import { ignoreRepeats } from "./core/repeats.js";
import { arrive, isLeaving, route, stay } from "./core/route.js";
import { setTheme, theme } from "./core/theme.js";
import { askToDiscard, clearMessages, closeDialog, hasUnsaved } from "./parts/overlays.js";
import { shell } from "./shell.js";
import { signInByLink, signInPage } from "./sign-in.js";

setTheme(theme());
ignoreRepeats();
await signInByLink();
arrive();
follow();
mount(/** @type {HTMLElement} */ (document.getElementById("app")), () => {
  if (hasSession() || session.user) return looking(shell);
  discardTyping();
  return looking(signInPage);
});

addEventListener("hashchange", async () => {
  if (isLeaving() && hasUnsaved()) return askBeforeLeaving();
  const [app = "schedules"] = route();
  closeDialog();
  if (await signInByLink()) follow();
  arrive();
  if (route()[0] !== app) clearMessages();
  redraw();
});
addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
// Another tab has signed in or out.
addEventListener("storage", ({ key }) => {
  if (isSessionKey(key)) {
    session.user = null;
    discardTyping();
    follow();
  }
  redraw();
});
addEventListener("resize", redraw);
document.addEventListener("visibilitychange", follow);

function discardTyping() {
  edits.clear();
  closeDialog();
}

function askBeforeLeaving() {
  const wanted = location.hash;
  stay();
  askToDiscard(() => {
    edits.clear();
    location.replace(wanted || "#");
  });
}
