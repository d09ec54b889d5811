// Where the user is: the parts of the URL's fragment, as in #/schedules/Nightly%20audit.

/** @param {Array<string | number>} parts */
export const href = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;

/** @param {Array<string | number>} parts */
export function go(...parts) {
  location.hash = href(...parts);
}

/** @returns {string[]} */
export function route() {
  try {
    return location.hash.split("/").slice(1).filter(Boolean).map(decodeURIComponent);
  } catch {
    return [];
  }
}
