// The map's canvas: it pans, zooms, and tells what is under the pointer.

import { button, fill, h, link } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { holdsPictures, shownItem } from "../lib/items.js";
import { paint } from "./painting.js";
import { among, tiler } from "./tiles.js";

const KINDS = { class: "Class", proposal: "Proposal", unknown: "Other unknowns" };

export function plane(islands) {
  const number = (kind) => islands.filter((one) => one.kind === kind).length;
  const about = `A map of ${counted(number("class"), "class")} and ${counted(number("proposal"), "proposal")}`;
  const canvas = h("canvas", {
    role: "img",
    tabindex: 0,
    "aria-label": `${about}, which Classes and Review also list. Arrow keys move it.`,
  });
  const tip = h("div.tip", { hidden: true });
  const view = { x: 0.5, y: 0.5, zoom: 1, focus: null };
  const paintTiles = holdsPictures() ? tiler(islands, redraw) : null;
  const reach = paintTiles ? 26 : 14; // pixels
  let drag = null;
  let shown; // the point that the tip is about
  let frame;

  const place = (x, y) => [
    ((x - view.x) * view.zoom + 0.5) * canvas.clientWidth,
    ((y - view.y) * view.zoom + 0.5) * canvas.clientHeight,
  ];

  function redraw() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => paint(canvas, islands, place, view, paintTiles));
  }

  function pan(right, down) {
    const within = (value) => Math.max(0, Math.min(value, 1));
    view.x = within(view.x - right / canvas.clientWidth / view.zoom);
    view.y = within(view.y - down / canvas.clientHeight / view.zoom);
    redraw();
  }

  function zoom(factor, right = 0, down = 0) {
    const before = view.zoom;
    view.zoom = Math.max(1, Math.min(before * factor, 30));
    if (view.zoom === 1) view.x = view.y = 0.5;
    else pan(right * (1 - view.zoom / before), down * (1 - view.zoom / before));
    redraw();
  }

  function point({ offsetX, offsetY }) {
    let best = { distance: reach };
    for (const island of islands) {
      for (const spot of island.points) {
        const [left, top] = place(...spot);
        const distance = Math.hypot(left - offsetX, top - offsetY);
        if (distance < best.distance) best = { distance, island, spot };
      }
    }
    const { island = null, spot } = best;
    tip.hidden = !island;
    canvas.style.cursor = island && island.kind !== "unknown" ? "pointer" : "grab";
    if (island && spot !== shown) {
      const size = counted(island.size, island.kind === "class" ? "example" : "item");
      fill(
        tip,
        h("strong.name", island.name ?? "Unknown"),
        h("span.soft", ` ${size}`),
        h("p", shownItem(spot[2], among(island), spot[3])),
      );
    }
    shown = spot;
    if (island) {
      tip.style.left = `${Math.max(0, Math.min(offsetX + 14, canvas.clientWidth - tip.offsetWidth - 4))}px`;
      tip.style.top = `${Math.min(offsetY + 14, canvas.clientHeight - tip.offsetHeight - 4)}px`;
    }
    if (island !== view.focus) redraw();
    view.focus = island;
  }

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    drag = { x: event.clientX, y: event.clientY, far: 0, from: view.focus };
  };
  canvas.onpointermove = (event) => {
    if (!drag) return point(event);
    const [right, down] = [event.clientX - drag.x, event.clientY - drag.y];
    Object.assign(drag, {
      x: event.clientX,
      y: event.clientY,
      far: drag.far + Math.hypot(right, down),
    });
    pan(right, down);
  };
  canvas.onpointerup = (event) => {
    point(event);
    // A finger cannot hover, so its first tap reads and its second opens.
    const { kind, name, proposal } =
      (drag?.far < 5 && drag.from === view.focus && view.focus) || {};
    if (kind === "class") location.hash = link("classes", { name });
    if (kind === "proposal") location.hash = link("review", { proposal });
    drag = null;
  };
  canvas.onpointercancel = () => (drag = null);
  canvas.onpointerleave = (event) => event.pointerType === "mouse" && point({ offsetX: NaN });
  canvas.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // a plain wheel scrolls the page
    event.preventDefault();
    zoom(
      event.deltaY < 0 ? 1.15 : 1 / 1.15,
      event.offsetX - canvas.clientWidth / 2,
      event.offsetY - canvas.clientHeight / 2,
    );
  };
  canvas.onkeydown = (event) => {
    const step = {
      ArrowLeft: [60, 0],
      ArrowRight: [-60, 0],
      ArrowUp: [0, 60],
      ArrowDown: [0, -60],
    }[event.key];
    if (!step) return;
    event.preventDefault();
    pan(...step);
  };
  new ResizeObserver(redraw).observe(canvas);

  return [
    h(
      "div.tools",
      h(
        "ul.legend",
        Object.entries(KINDS).map(([kind, words]) => h(`li.${kind}`, words)),
      ),
      h(
        "div.row.tight",
        button("−", () => zoom(1 / 1.6), { "aria-label": "Zoom out" }),
        button("+", () => zoom(1.6), { "aria-label": "Zoom in" }),
      ),
    ),
    h("div.plane", canvas, tip),
  ];
}
