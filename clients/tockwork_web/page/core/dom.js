// Describing the page with `h`, and changing only those elements that differ from the description.
// An element that stays keeps its focus, selection and scroll. Text is only ever set as text.

/** @typedef {[id: string, content: Tag | string]} Placed */

const SVG = new Set(["svg", "path"]);
const NOT_ATTRIBUTES = new Set(["key", "style", "added", "drawn", "value", "checked"]);

/** @type {WeakMap<Node, {id: string, props: Props}>} */
const known = new WeakMap();
/** Elements whose handler has not ended. They take no second push. @type {WeakSet<Element>} */
const busy = new WeakSet();
/** @type {Array<() => void>} */
const hooks = [];
let draw = () => {};
let isDue = false;

export class Tag {
  /** @param {string} name @param {Props} props @param {View[]} children */
  constructor(name, props, children) {
    this.name = name;
    this.props = props;
    this.children = children;
  }
}

/**
 * @param {string} selector an element's name and classes, as in `p.hint`
 * @param {Props | View} [first] @param {View[]} rest
 */
export function h(selector, first, ...rest) {
  const [name, ...classes] = selector.split(".");
  const hasProps = first?.constructor === Object;
  const props = hasProps ? /** @type {Props} */ (first) : {};
  const children = hasProps ? rest : [/** @type {View} */ (first), ...rest];
  const className = [...classes, props.class].filter(Boolean).join(" ") || undefined;
  return new Tag(name, { ...props, class: className }, children);
}

/** @param {Element} root @param {() => View} view */
export function mount(root, view) {
  draw = () => {
    isDue = false;
    patchChildren(root, [view()]);
    for (const hook of hooks.splice(0)) hook();
  };
  redraw();
}

/** Draw before the next frame, once however often this is called. */
export function redraw() {
  if (!isDue) requestAnimationFrame(() => draw());
  isDue = true;
}

/** @param {() => void} hook */
export const afterDrawing = (hook) => hooks.push(hook);

/**
 * A child is known by its key, or else by its place, which a neighbour that is left out keeps.
 * @param {View[]} views @param {string} path @returns {Placed[]}
 */
function flatten(views, path) {
  return views.flatMap((view, index) => {
    if (Array.isArray(view)) return flatten(view, `${path}${index}.`);
    if (view instanceof Tag) return [[`${path}${view.props.key ?? index}<${view.name}`, view]];
    if (view === "" || view === null || view === undefined || typeof view === "boolean") return [];
    return /** @type {Placed[]} */ ([[`${path}${index}`, String(view)]]);
  });
}

/** @param {Element} parent @param {View[]} views */
function patchChildren(parent, views) {
  const wanted = new Map(flatten(views, ""));
  /** @type {Map<string, ChildNode>} */
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const id = known.get(node)?.id ?? "";
    if (wanted.has(id)) kept.set(id, node);
    else node.remove();
  }
  let place = parent.firstChild;
  for (const [id, content] of wanted) {
    const node = kept.get(id) ?? create(content);
    if (node === place) place = node.nextSibling;
    else parent.insertBefore(node, place);
    if (content instanceof Tag) patchElement(/** @type {HTMLInputElement} */ (node), content);
    else patchText(/** @type {Text} */ (node), content);
    known.set(node, { id, props: content instanceof Tag ? content.props : {} });
  }
}

/** @param {Tag | string} content */
function create(content) {
  if (!(content instanceof Tag)) return document.createTextNode("");
  if (SVG.has(content.name)) {
    return document.createElementNS("http://www.w3.org/2000/svg", content.name);
  }
  const element = document.createElement(content.name);
  hooks.push(() => content.props.added?.(element));
  return element;
}

/** @param {Text} node @param {string} text */
function patchText(node, text) {
  if (text === node.data) return;
  const old = node.data;
  let same = 0; // a selection in the part that stays is kept
  while (same < old.length && old[same] === text[same]) same++;
  node.replaceData(same, old.length - same, text.slice(same));
}

/** @param {HTMLInputElement} element @param {Tag} tag */
function patchElement(element, { props, children }) {
  const old = known.get(element)?.props ?? {};
  for (const name of new Set([...Object.keys(old), ...Object.keys(props)])) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), dispatch);
    else if (!NOT_ATTRIBUTES.has(name) && props[name] !== old[name]) {
      setAttribute(element, name, props[name]);
    }
  }
  for (const name of Object.keys({ ...old.style, ...props.style })) {
    element.style.setProperty(name, String(props.style?.[name] ?? ""));
  }
  patchChildren(element, children);
  if ("value" in props && (element.value !== props.value || !("value" in old))) {
    element.value = String(props.value);
  }
  if ("checked" in props && !busy.has(element)) element.checked = Boolean(props.checked);
  if (props.drawn) hooks.push(() => props.drawn?.(element));
}

/** @param {Element} element @param {string} name @param {unknown} value */
function setAttribute(element, name, value) {
  const isFlag = typeof value === "boolean" && !name.startsWith("aria-");
  if (isFlag) element.toggleAttribute(name, value);
  else if (value === undefined || value === null) element.removeAttribute(name);
  else element.setAttribute(name, String(value));
}

/** @param {Event} event */
async function dispatch(event) {
  const element = /** @type {Element} */ (event.currentTarget);
  if (event.type === "submit") event.preventDefault();
  if (busy.has(element)) return;
  const outcome = known
    .get(element)
    ?.props[`on${event.type}`]?.(/** @type {ElementEvent} */ (event));
  redraw();
  if (outcome instanceof Promise) {
    busy.add(element);
    await outcome.finally(() => busy.delete(element));
    redraw();
  }
}
