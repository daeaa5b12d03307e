// Paints the map: every dot, and as many names as fit.

import { shorten } from "../lib/format.js";

const LINE = 17; // pixels

export function paint(canvas, islands, place, { zoom, focus }, paintTiles) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  pen.scale(devicePixelRatio, devicePixelRatio);

  const radius =
    Math.min((width < 600 ? 1.5 : 2.3) * zoom ** 0.4, 5) * (islands.length < 30 ? 1.6 : 1);
  for (const island of islands) {
    pen.fillStyle = colour(`dot-${island.kind}`);
    pen.globalAlpha = island === focus ? 1 : focus ? 0.3 : 0.6;
    pen.beginPath();
    for (const [x, y] of island.points) {
      const [left, top] = place(x, y);
      pen.moveTo(left + radius, top);
      pen.arc(left, top, radius, 0, 2 * Math.PI);
    }
    pen.fill();
  }
  paintTiles?.(pen, place, colour, focus);

  const taken = [];
  const rank = (island) => island.size * (island.kind === "proposal" ? 3 : 1);
  const classes = new Set(islands.filter(({ kind }) => kind === "class").map(({ name }) => name));
  const named = islands
    .filter(({ kind, name }) => kind === "class" || (name !== null && !classes.has(name)))
    .sort((a, b) => rank(b) - rank(a));
  const most = (width * height) / 11_000;
  Object.assign(pen, { globalAlpha: 1, textAlign: "center", lineJoin: "round", lineWidth: 4 });
  pen.font = `550 12px ${style.fontFamily}`;
  pen.strokeStyle = colour("card");
  for (const { kind, name, x, points } of named) {
    const heights = points.map((point) => point[1]).sort((a, b) => a - b);
    const [centre, edge] = place(x, heights[paintTiles ? 0 : Math.floor(heights.length / 8)]);
    const top = paintTiles ? Math.max(edge - LINE * 2, LINE / 2) : edge - LINE * 0.65;
    if (edge < 0) continue;
    if (centre < 0 || centre > width || top < LINE / 2 || top > height || taken.length > most)
      continue;
    const text = shorten(String(name), 30);
    const half = pen.measureText(text).width / 2 + 6;
    const left = Math.max(half, Math.min(centre, width - half));
    if (
      taken.some(
        (box) =>
          Math.abs(box.left - left) < box.half + half && Math.abs(box.top - top) < LINE * 1.3,
      )
    )
      continue;
    taken.push({ left, top, half });
    pen.fillStyle = colour(kind === "proposal" ? "new" : "ink");
    pen.strokeText(text, left, top + 4);
    pen.fillText(text, left, top + 4);
  }
}
