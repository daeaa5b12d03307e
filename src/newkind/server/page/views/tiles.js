// Paints a map's pictures as thumbnails: as many as fit, so that zooming in shows more.

import { blob } from "../lib/api.js";

const SIDE = 44; // pixels
const MOST_TILES = 150;

export const among = (island) => (island.kind === "class" ? "examples" : "pool");

/** Gives a function that paints. `redraw` is called when a thumbnail has arrived. */
export function tiler(islands, redraw) {
  // Each island's first point comes before any island's second.
  const points = islands
    .flatMap((island) => island.points.map((point, turn) => ({ island, point, turn })))
    .sort((a, b) => a.turn - b.turn);

  function fetchFor(one) {
    // It fails where the item has just been decided, and its dot is enough then.
    one.asked ??= blob(`v1/thumbnails/${among(one.island)}/${one.point[3]}`)
      .then(createImageBitmap)
      .then(
        (image) => ((one.image = image), redraw()),
        () => {},
      );
  }

  return (pen, place, colour, focus) => {
    const { clientWidth: width, clientHeight: height } = pen.canvas;
    const taken = [];
    for (const one of points) {
      const [x, y] = place(...one.point);
      const isNear = ([left, top]) => Math.max(Math.abs(left - x), Math.abs(top - y)) < SIDE + 4;
      if (x < 0 || x > width || y < 0 || y > height || taken.some(isNear)) continue;
      if (taken.push([x, y]) > MOST_TILES) return;
      fetchFor(one);
      if (!one.image) continue;
      const { image, island } = one;
      const square = [x - SIDE / 2, y - SIDE / 2, SIDE, SIDE];
      const side = Math.min(image.width, image.height);
      const corner = [(image.width - side) / 2, (image.height - side) / 2];
      pen.globalAlpha = focus && island !== focus ? 0.4 : 1;
      pen.drawImage(image, ...corner, side, side, ...square);
      Object.assign(pen, { strokeStyle: colour(`dot-${island.kind}`), lineWidth: 2 });
      pen.strokeRect(...square);
    }
  };
}
