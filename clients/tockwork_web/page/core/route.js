// Where the user is: the URL's fragment, as in #/batch/jobs/7?state=failed&side.attempt=1.
// Its query holds a list's filters and page. Keys that begin with `side.` are of what is selected.

/** The fragment that is on show. The URL's is ahead of it until `arrive`. */
let here = location.hash;

export function arrive() {
  here = location.hash;
}

/** @param {Array<string | number>} parts */
export const href = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;

/** A place beside the list on show, which keeps its filters and page. @param {Array<string | number>} parts */
export function hrefBeside(...parts) {
  const kept = [...query()].filter(([key]) => !key.startsWith("side."));
  return withQuery(href(...parts), new URLSearchParams(kept));
}

/** @param {Array<string | number>} parts */
export function go(...parts) {
  location.hash = href(...parts);
}

/** @param {Array<string | number>} parts */
export function goBeside(...parts) {
  location.hash = hrefBeside(...parts);
}

/** @returns {string[]} */
export function route() {
  try {
    return pathOf(here).split("/").slice(1).filter(Boolean).map(decodeURIComponent);
  } catch {
    return [];
  }
}

/** Whether the URL has moved to another page or selection. */
export const isLeaving = () => pathOf(location.hash) !== pathOf(here);

/** Put the URL back. */
export const stay = () => history.replaceState(null, "", here || href());

export const query = () => new URLSearchParams(here.slice(pathOf(here).length));

/** @param {Record<string, string[]>} changes @param {"replaceState" | "pushState"} how */
export function setQuery(changes, how = "replaceState") {
  const changed = query();
  for (const [key, values] of Object.entries(changes)) {
    changed.delete(key);
    for (const value of values) changed.append(key, value);
  }
  here = withQuery(pathOf(here) || href(), changed);
  history[how](null, "", here);
}

/**
 * A filter's value, and the function that sets it, which leads back to the list's first page.
 * @param {string} key @returns {[string, (value: string) => void]}
 */
export const filter = (key) => [
  query().get(key) ?? "",
  (value) => setQuery({ [key]: value ? [value] : [], after: [] }),
];

/** @param {string} fragment */
export const pathOf = (fragment) => fragment.split("?")[0];

/** @param {string} path @param {URLSearchParams} given */
const withQuery = (path, given) => (given.size ? `${path}?${given}` : path);
