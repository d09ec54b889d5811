// The graph's arrows, as the paths of an SVG that covers just the part in view.

import { h } from "../core/dom.js";

/** @typedef {import("./layout.js").Arrow} Arrow */
/** @typedef {import("./layout.js").Box} Box */
/** @typedef {{left: number, top: number, width: number, height: number}} Area */

const MOST = { inView: 3000, leaving: 150 };
const HEAD = 5;

/** @param {Arrow[]} arrows @param {Set<Box>} shown @param {Area} area @param {string} pointedAt a box's id */
export function arrowLayer(arrows, shown, area, pointedAt) {
  const byEnds = Map.groupBy(
    arrows,
    ({ from, to }) => Number(shown.has(from)) + Number(shown.has(to)),
  );
  const drawn = [
    ...(byEnds.get(2) ?? []).slice(0, MOST.inView),
    ...(byEnds.get(1) ?? []).slice(0, MOST.leaving),
  ];
  const path = (/** @type {string} */ kind, /** @type {(arrow: Arrow) => boolean} */ isOfKind) =>
    h("path", { class: kind, d: drawn.filter(isOfKind).map(line).join("") });
  const { left, top, width, height } = area;
  return h(
    "svg.arrows",
    {
      ...{ viewBox: `${left} ${top} ${width} ${height}`, width, height, "aria-hidden": true },
      style: { left: `${left}px`, top: `${top}px` },
    },
    path("across", ({ from, to }) => from.point !== to.point),
    path("within", ({ from, to }) => from.point === to.point),
    path("lit", ({ from, to }) => from.id === pointedAt || to.id === pointedAt),
  );
}

/** @param {Arrow} arrow */
function line({ from, to, via }) {
  if (from.point !== to.point && to.x <= from.x + from.width) return upright(from, to);
  let [x, y] = [from.x + from.width, from.y];
  let path = `M${x} ${y}`;
  for (const spot of [...via, to]) {
    const end = spot === to ? spot.x - 2 : spot.x + spot.width;
    path += `C${x + 26} ${y} ${spot.x - 32} ${spot.y} ${spot.x - 8} ${spot.y}H${end}`;
    [x, y] = [end, spot.y];
  }
  return `${path}m${-HEAD} -4l${HEAD} 4l${-HEAD} 4`;
}

/** From one cycle's band to another's. @param {Box} from @param {Box} to */
function upright(from, to) {
  const down = Math.sign(to.y - from.y);
  const [x1, y1] = [from.x + from.width / 2, from.y + (down * from.height) / 2];
  const [x2, y2] = [to.x + to.width / 2, to.y - down * (to.height / 2 + 2)];
  const middle = (y1 + y2) / 2;
  return `M${x1} ${y1}C${x1} ${middle} ${x2} ${middle} ${x2} ${y2}m-4 ${-down * HEAD}l4 ${down * HEAD}l4 ${-down * HEAD}`;
}
