// A chart of the share of unknowns for each day.

import { fill, h } from "../lib/dom.js";
import { count, counted, day, percent } from "../lib/format.js";

const MOST_DAYS = 120;
const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [190, 42, 22, 10, 26];

export function trend(all) {
  const days = all
    .slice(-MOST_DAYS)
    .map((one) => ({ ...one, time: Date.parse(one.day), share: one.unknown / one.items }));
  const last = days.at(-1);
  const words = h(
    "p",
    h("strong", percent(last.share)),
    ` of ${counted(last.items, "item")} on ${day(last.day)}. `,
    h("span.soft", "A rise means that something new is coming in."),
  );
  if (days.length === 1) return words;

  const chart = h("div.chart");
  new ResizeObserver(() => chart.clientWidth && fill(chart, draw(days, chart.clientWidth))).observe(
    chart,
  );
  const cells = (tag, ...texts) =>
    h(
      "tr",
      texts.map((text) => h(tag, text)),
    );
  const table = h(
    "table",
    h("thead", cells("th", "Day", "Collected", "Unknown", "Share")),
    h(
      "tbody",
      days
        .map((one) =>
          cells("td", one.day, count(one.items), count(one.unknown), percent(one.share)),
        )
        .reverse(),
    ),
  );
  return h("div.stack", words, chart, h("details", h("summary", "As a table"), table));
}

function draw(days, width) {
  const [first, last] = [days[0], days.at(-1)];
  const ceiling = Math.max(Math.ceil(Math.max(...days.map(({ share }) => share)) * 10) / 10, 0.1);
  const x = ({ time }) =>
    LEFT + ((time - first.time) / (last.time - first.time)) * (width - LEFT - RIGHT);
  const y = (share) => TOP + (1 - share / ceiling) * (HEIGHT - TOP - BOTTOM);
  const line = `M${days.map((one) => `${x(one)} ${y(one.share)}`).join("L")}`;
  let labelled = -Infinity;
  const dated = days.filter((one) => x(one) - labelled > 90 && (labelled = x(one)));
  return h(
    "svg",
    {
      width,
      height: HEIGHT,
      role: "img",
      "aria-label": `The share of unknowns went from ${percent(first.share)} to ${percent(last.share)}.`,
    },
    [0, ceiling / 2, ceiling].map((share) => [
      h("line", { x1: LEFT, x2: width - RIGHT, y1: y(share), y2: y(share) }),
      h("text", { x: LEFT - 8, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
    ]),
    h("path.area", { d: `${line}V${y(0)}H${LEFT}Z` }),
    h("path.line", { d: line }),
    days.map((one) =>
      h(
        "circle",
        { cx: x(one), cy: y(one.share), r: 3.5 },
        h("title", `${day(one.day)}: ${count(one.unknown)} of ${count(one.items)}`),
      ),
    ),
    dated.map((one) =>
      h("text", { x: x(one), y: HEIGHT - 6, "text-anchor": "middle" }, day(one.day)),
    ),
  );
}
