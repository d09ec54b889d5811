// A layered layout of one cycle: columns by the longest path, and each box near those it waits for.

/**
 * @typedef {object} Spot a box, or a gap kept free for an arrow that crosses a column
 * @property {number} x @property {number} y its middle
 * @property {number} width @property {number} height
 * @typedef {{from: Spot, to: Spot, via: Spot[]}} Arrow
 */

const GAP = { x: 52, y: 10 };
const REACH = 220; // a fan of many arrows is centred on its box only this far, so it starts in view
const MOST_CROSSINGS = 2000; // past this many gaps, long arrows go straight

/**
 * Set the place of each box, with the top left corner at 0, 0, and lead the long arrows round boxes.
 * @param {Spot[]} boxes @param {Arrow[]} arrows
 */
export function placeInLayers(boxes, arrows) {
  const ranks = rank(boxes, arrows);
  const steps = arrows.flatMap(stepper(ranks));
  const before = Map.groupBy(steps, ([, to]) => to);
  const after = Map.groupBy(steps, ([from]) => from);
  const byRank = Map.groupBy(ranks.keys(), (spot) => ranks.get(spot) ?? 0);
  const columns = [...byRank].sort(([a], [b]) => a - b).map(([, column]) => column);
  const sources = (/** @type {Spot} */ spot) => before.get(spot)?.map(([from]) => from);
  const targets = (/** @type {Spot} */ spot) => after.get(spot)?.map(([, to]) => to);
  for (const column of columns) settle(column, sources);
  for (const column of columns.toReversed()) settle(column, targets);
  for (const column of columns.slice(1)) settle(column, sources);
  return measure(columns);
}

/** Folding can close a loop, which is then entered at its first box. @param {Spot[]} boxes @param {Arrow[]} arrows */
function rank(boxes, arrows) {
  const leaving = Map.groupBy(arrows, ({ from }) => from);
  const arriving = Map.groupBy(arrows, ({ to }) => to);
  const awaited = new Map(boxes.map((box) => [box, arriving.get(box)?.length ?? 0]));
  /** @type {Map<Spot, number>} */
  const ranks = new Map();
  for (const start of [...boxes.filter((box) => !awaited.get(box)), ...boxes]) {
    const ready = [start];
    for (const box of ready) {
      if (ranks.has(box)) continue;
      const earlier = arriving.get(box) ?? [];
      ranks.set(
        box,
        earlier.reduce((most, { from }) => Math.max(most, (ranks.get(from) ?? -1) + 1), 0),
      );
      for (const { to } of leaving.get(box) ?? []) {
        awaited.set(to, (awaited.get(to) ?? 0) - 1);
        if (awaited.get(to) === 0) ready.push(to);
      }
    }
  }
  return ranks;
}

/** What cuts an arrow into steps of one column, and adds their gaps to `ranks`. @param {Map<Spot, number>} ranks */
function stepper(ranks) {
  let crossings = 0;
  return (/** @type {Arrow} */ arrow) => {
    const [first = 0, last = 0] = [ranks.get(arrow.from), ranks.get(arrow.to)];
    if (crossings + last - first <= MOST_CROSSINGS) {
      for (let column = first + 1; column < last; column += 1, crossings += 1) {
        const gap = { x: 0, y: 0, width: 0, height: 2 };
        ranks.set(gap, column);
        arrow.via.push(gap);
      }
    }
    const path = [arrow.from, ...arrow.via, arrow.to];
    return last > first ? path.slice(1).map((spot, index) => [path[index], spot]) : [];
  };
}

/**
 * Order a column by where its neighbours are, and put each spot as near them as there is room for.
 * @param {Spot[]} column @param {(spot: Spot) => Spot[] | undefined} neighbours
 */
function settle(column, neighbours) {
  for (const spot of column) {
    const near = neighbours(spot);
    if (!near) continue;
    const top = near.reduce((least, { y }) => Math.min(least, y), Infinity);
    spot.y = Math.min(near.reduce((sum, { y }) => sum + y, 0) / near.length, top + REACH);
  }
  column.sort((a, b) => a.y - b.y);
  stack(column);
}

/** Spots that would overlap form a block, which lies where they want it on average. @param {Spot[]} column */
function stack(column) {
  /** @type {Array<{count: number, sum: number, first: number}>} */
  const blocks = [];
  const shiftOf = (/** @type {(typeof blocks)[number]} */ { count, sum, first }) =>
    Math.max(sum / count, first - REACH);
  let height = 0;
  const offsets = column.map((spot) => {
    const offset = height + spot.height / 2;
    height += spot.height + GAP.y;
    let block = { count: 1, sum: spot.y - offset, first: spot.y - offset };
    while (blocks.length && shiftOf(blocks[blocks.length - 1]) > shiftOf(block)) {
      const [above] = blocks.splice(-1);
      block = { ...above, count: above.count + block.count, sum: above.sum + block.sum };
    }
    blocks.push(block);
    return offset;
  });
  const shifts = blocks.flatMap((block) => Array(block.count).fill(shiftOf(block)));
  for (const [index, spot] of column.entries()) spot.y = offsets[index] + shifts[index];
}

/** @param {Spot[][]} columns */
function measure(columns) {
  let x = 0;
  for (const column of columns) {
    const width = column.reduce((most, spot) => Math.max(most, spot.width), 0);
    for (const spot of column) Object.assign(spot, { x, width });
    x += width + GAP.x;
  }
  const spots = columns.flat();
  const top = spots.reduce((least, { y, height }) => Math.min(least, y - height / 2), Infinity);
  for (const spot of spots) spot.y -= top;
  const bottom = spots.reduce((most, { y, height }) => Math.max(most, y + height / 2), 0);
  return { spots, width: x - GAP.x, height: bottom };
}
