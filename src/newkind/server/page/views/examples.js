// Lists of examples, each of which can be moved to another class or forgotten.

import { get } from "../lib/api.js";
import { change } from "../lib/changes.js";
import { chooseClass } from "../lib/choosing.js";
import { button, debounced, h, load, paged } from "../lib/dom.js";
import { count, shorten } from "../lib/format.js";
import { shownItem } from "../lib/items.js";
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
    const row = (one) => example(one, label === null && h("span.tag", shown(one.label)));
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
  const row = ({ row: number, item, truth, label }) =>
    example(
      { number, item, label: truth },
      h("span.meta.below", `labelled ${shown(truth)}, looks like ${label}`),
      label,
    );
  const page = (offset, limit) => doubts.slice(offset, offset + limit).map(row);
  load(rows, () => paged(h("ul.rows"), page, DOUBTS_AT_FIRST));
  return (
    doubts.length > 0 &&
    h("div", h("h3.caption", `Labels worth a second look (${count(doubts.length)})`), rows)
  );
}

const shown = (label) => label ?? "none of the classes";

function example({ number, item, label }, note, likely) {
  async function move() {
    const choice = await chooseClass("Move the example to", {
      except: label,
      likely,
      none: label !== null,
      fresh: true,
    });
    if (choice) change("Learning…", "v1/relabel", { examples: [number], label: choice.label });
  }
  const forget = () => change("Forgetting…", "v1/forget", { examples: [number] });
  const about = (verb) => ({ kind: "quiet", "aria-label": `${verb} “${shorten(item, 60)}”` });
  return h(
    "li.item",
    h("span.text", shownItem(item, "examples", number), " ", note),
    model.status.relearns &&
      h(
        "span.row.tight",
        button("Move", move, about("Move")),
        button("Forget", forget, about("Forget")),
      ),
  );
}
