// The map of classes and pool, and the share of unknowns over time.

import { get, getSlow } from "../lib/api.js";
import { empty, h, heading, load } from "../lib/dom.js";
import { plane } from "./plane.js";
import { trend } from "./trend.js";

export function map() {
  const islands = h("div");
  const days = h("div");

  function update() {
    load(
      islands,
      async () => {
        const found = await getSlow("v1/map");
        return found.length
          ? plane(found)
          : empty("Nothing to map yet", "Classes and pooled items will appear here.");
      },
      "Laying out the map…",
    );
    load(days, async () => {
      const found = await get("v1/traffic");
      return found.length ? trend(found) : h("p.soft", "No items have been collected yet.");
    });
  }

  update();
  const element = h(
    "div",
    heading(
      "Map",
      "Like sits beside like. Point at an item to see it, and click to open its class or proposal.",
    ),
    h(
      "div.stack",
      h("section.card.atlas", { "aria-label": "Classes and pool" }, islands),
      h("section.card.detail.stack", h("h2", "Share of unknowns"), days),
    ),
  );
  return { element, update };
}
