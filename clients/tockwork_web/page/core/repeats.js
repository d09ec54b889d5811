// A push that is repeated by accident does nothing. The first may have opened a menu, moved a row or
// turned Play into Pause, so the second would land on something that the user has not yet seen.

export function ignoreRepeats() {
  addEventListener("click", (event) => event.detail > 1 && ignore(event), true);
  addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && ignore(event),
    true,
  );
}

/** @param {Event} event */
function ignore(event) {
  if (/** @type {Element} */ (event.target).closest("textarea, [data-repeats]")) return;
  event.preventDefault();
  event.stopPropagation();
}
