// Line drawings on a grid of 24 by 24.

import { h } from "../core/dom.js";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18";

const PATHS = {
  apps: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  clock: `${RING}M12 7v5l3 2`,
  stack: "m12 3 9 5-9 5-9-5zM3 12.5l9 5 9-5M3 17l9 5 9-5",
  graph: "M3 9h6v6H3zM16 3h5v6h-5zM16 15h5v6h-5zM9 12h3.5M16 6h-3.5v12H16",
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  server: "M4 4h16v7H4zM4 13h16v7H4zM8 7.5h.01M8 16.5h.01",
  sliders: "M4 7h9M19 7h1M4 17h1M11 17h9M16 4v6M8 14v6",
  done: `${RING}M8 12.5l2.8 2.7L16 9.5`,
  failed: "M8.3 3h7.4L21 8.3v7.4L15.7 21H8.3L3 15.7V8.3zM9 9l6 6M15 9l-6 6",
  running: `${RING}M10 8.5v7l5.5-3.5z`,
  sent: `${RING}M8 12h8M13 9l3 3-3 3`,
  barred: `${RING}M6 18 18 6`,
  skipped: "m6 6 6 6-6 6M13 6l6 6-6 6",
  warning: "M12 3.5 21.5 20h-19zM12 10v4M12 17h.01",
  info: `${RING}M12 11v5M12 8h.01`,
  ring: RING,
  play: "M7 4.5v15l12-7.5z",
  pause: "M8.5 5v14M15.5 5v14",
  stop: "M6 6h12v12H6z",
  again: "M20 12a8 8 0 1 1-2.5-5.8L20 8.5M20 3.5v5h-5",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  check: "m5 12.5 4.5 4.5L19 7.5",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  pencil: "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
  lines: "M5 6h14M5 12h14M5 18h8",
  chart: "M5 20v-7M12 20V4M19 20V9",
  undo: "M9 5 4 10l5 5M4 10h11a4.5 4.5 0 0 1 0 9h-3",
  left: "m14.5 6-6 6 6 6",
  right: "m9.5 6 6 6-6 6",
  down: "M12 4v11M7 11l5 5 5-5M5 20h14",
  bolt: "M13 3 5 13.5h6L10.5 21 19 10h-6z",
  waves:
    "M12 12h.01M8.5 8.5a5 5 0 0 0 0 7M15.5 8.5a5 5 0 0 1 0 7M5.5 5.5a9 9 0 0 0 0 13M18.5 5.5a9 9 0 0 1 0 13",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
};

/** @typedef {keyof typeof PATHS} Icon */

/** @param {Icon} name */
export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: PATHS[name] }));
