// From a workflow's graph to boxes and arrows: families folded, and a band for each cycle.

import { placeInLayers } from "./layers.js";

/**
 * @typedef {import("./layers.js").Spot & {id: string, point: string, name: string, members: string[], isFamily: boolean}} Box
 * @typedef {{from: Box, to: Box, via: import("./layers.js").Spot[]}} Arrow
 * @typedef {{point: string, y: number, height: number}} Band
 * @typedef {{boxes: Box[], arrows: Arrow[], bands: Band[], width: number, height: number}} Layout
 */

const BOX_HEIGHT = 36;
const MARGIN = { x: 36, top: 40, bottom: 22 };

/** @param {string} id */
export function partsOf(id) {
  const slash = id.indexOf("/");
  return { point: id.slice(0, slash), name: id.slice(slash + 1) };
}

/** @param {Result<"workflow.graph">} graph @param {Set<string>} folded @returns {Layout} */
export function layOut(graph, folded) {
  const boxOf = fold(graph, folded);
  const boxes = [...new Set(boxOf.values())];
  const arrows = join(graph.edges, boxOf);
  const within = Map.groupBy(arrows, ({ from, to }) => from.point === to.point && from.point);
  const layout = { boxes, arrows, bands: /** @type {Band[]} */ ([]), width: 0, height: 0 };
  for (const [point, own] of Map.groupBy(boxes, (box) => box.point)) {
    const { spots, width, height } = placeInLayers(own, within.get(point) ?? []);
    for (const spot of spots) {
      spot.x += MARGIN.x;
      spot.y += layout.height + MARGIN.top;
    }
    const band = { point, y: layout.height, height: height + MARGIN.top + MARGIN.bottom };
    layout.bands.push(band);
    layout.width = Math.max(layout.width, width + 2 * MARGIN.x);
    layout.height += band.height;
  }
  boxes.sort((a, b) => a.y - b.y || a.x - b.x); // the order of the Tab key
  return layout;
}

/** By a task's id, its own box or that of its outermost folded family. @param {Result<"workflow.graph">} graph @param {Set<string>} folded */
function fold({ nodes, families }, folded) {
  const lines = new Map(Object.entries(families));
  /** @type {Map<string, Box>} */
  const byId = new Map();
  return new Map(
    nodes.map((member) => {
      const { point, name } = partsOf(member);
      const family = lines.get(name)?.findLast((each) => folded.has(each));
      const fresh = newBox(point, family ?? name, family !== undefined);
      const box = byId.get(fresh.id) ?? fresh;
      byId.set(box.id, box);
      box.members.push(member);
      return [member, box];
    }),
  );
}

/** @param {string} point @param {string} name @param {boolean} isFamily @returns {Box} */
function newBox(point, name, isFamily) {
  const width = Math.min(Math.max(name.length * 8 + (isFamily ? 124 : 58), 104), 320);
  return {
    id: `${point}/${name}`,
    point,
    name,
    isFamily,
    members: [],
    x: 0,
    y: 0,
    width,
    height: BOX_HEIGHT,
  };
}

/** One arrow for each pair of boxes. @param {string[][]} edges @param {Map<string, Box>} boxOf */
function join(edges, boxOf) {
  /** @type {Map<string, Arrow>} */
  const arrows = new Map();
  for (const edge of edges) {
    const [from, to] = edge.map((id) => boxOf.get(id));
    if (from && to && from !== to) arrows.set(`${from.id} ${to.id}`, { from, to, via: [] });
  }
  return [...arrows.values()];
}
