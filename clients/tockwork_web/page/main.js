// Starting the page.

import { mount, redraw } from "./core/dom.js";
import { follow } from "./core/events.js";
import { hasSession, session } from "./core/hub.js";
import { looking } from "./core/live.js";
import { route } from "./core/route.js";
import { setTheme, theme } from "./core/theme.js";
import { clearMessages, closeDialog } from "./parts/overlays.js";
import { shell } from "./shell.js";
import { signInPage, takeCodeFromLink } from "./sign-in.js";

setTheme(theme());
await takeCodeFromLink();
follow();
mount(/** @type {HTMLElement} */ (document.getElementById("app")), () =>
  looking(hasSession() || session.user ? shell : signInPage),
);

let [app] = route();
addEventListener("hashchange", async () => {
  closeDialog();
  if (route()[0] !== (app ?? "schedules")) clearMessages();
  [app] = route();
  if (await takeCodeFromLink()) follow();
  redraw();
});
// Another tab has signed in or out.
addEventListener("storage", () => {
  if (!hasSession()) session.user = null;
  follow();
  redraw();
});
addEventListener("resize", redraw);
document.addEventListener("visibilitychange", follow);
