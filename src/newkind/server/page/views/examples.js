// Lists of examples, each of which can be moved to another class or forgotten.

import { get } from "../lib/api.js";
import { change } from "../lib/changes.js";
import { chooseClass, chooseClasses } from "../lib/choosing.js";
import { button, debounced, h, load, paged } from "../lib/dom.js";
import { count, shorten } from "../lib/format.js";
import { caption, shownItem, tags } from "../lib/items.js";
import { model } from "../lib/model.js";

const DOUBTS_AT_FIRST = 4;

// A correction redraws the view, which must not cost the search that led to it.
let last = { label: null, search: "" };

export function searchable(label) {
  if (!model.status.keep_examples) return h("p.soft", "This model keeps no examples.");
  const results = h("div");
  const search = h("input", {
    type: "search",
    value: last.label === label && last.search,
    placeholder: "Search the examples",
    "aria-label": "Search the examples",
    oninput: debounced(find),
  });

  function find() {
    const query = (last = { label, search: search.value });
    const row = (one) => example(one, (label === null || model.status.multi_label) && tags(one.labels));
    const page = async (offset, limit) =>
      (await get("v1/examples", { ...query, offset, limit })).map(row);
    load(results, () => paged(h("ul.rows"), page, 30, h("p.soft.padded", "No example matches.")));
  }

  find();
  return h("div", h("div.heading", h("h3.caption", "Examples"), search), results);
}

/** The examples that another class claims firmly. */
export function doubted(report, isWanted) {
  const numbers = new Set(report.mislabelled);
  const doubts = report.wrong.filter((one) => numbers.has(one.row) && isWanted(one));
  const rows = h("div");
  const row = ({ row: number, item, truths, labels, label }) =>
    example(
      { number, item, labels: truths },
      h("span.meta.below", `labelled ${shown(truths)}; looks like ${shown(labels)}`),
      label,
    );
  const page = (offset, limit) => doubts.slice(offset, offset + limit).map(row);
  load(rows, () => paged(h("ul.rows"), page, DOUBTS_AT_FIRST));
  return (
    doubts.length > 0 &&
    h("div", h("h3.caption", `Labels worth a second look (${count(doubts.length)})`), rows)
  );
}

const shown = (labels) => labels.join(", ") || "none of the classes";

function example({ number, item, labels }, note, likely) {
  const verb = model.status.multi_label ? "Relabel" : "Move";
  async function move() {
    const choice = await (model.status.multi_label
      ? chooseClasses("The example’s classes", labels)
      : chooseClass("Move the example to", {
          except: labels[0],
          likely,
          none: labels.length > 0,
          fresh: true,
        }));
    if (choice) change("Learning…", "v1/relabel", { examples: [number], label: choice.label });
  }
  const forget = () => change("Forgetting…", "v1/forget", { examples: [number] });
  const about = (act) => ({ kind: "quiet", "aria-label": `${act} “${shorten(caption(item), 60)}”` });
  return h(
    "li.item",
    h("span.text", shownItem(item, "examples", number), " ", note),
    model.status.relearns &&
      h(
        "span.row.tight",
        button(verb, move, about(verb)),
        button("Forget", forget, about("Forget")),
      ),
  );
}
