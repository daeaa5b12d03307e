// Files in and out.

import { download } from "../lib/api.js";
import { complain } from "../lib/changes.js";
import { button, h, heading } from "../lib/dom.js";
import { holdsPictures } from "../lib/items.js";
import { model } from "../lib/model.js";
import { uploader } from "./upload.js";

const TABLES = { xlsx: "Excel", csv: "CSV", jsonl: "JSON Lines", parquet: "Parquet" };

export function files() {
  const save = (label, what, choice) =>
    button(label, async ({ currentTarget: pressed }) => {
      pressed.disabled = true;
      const format = choice?.value;
      await download(`v1/export/${what}`, { format }, `${what}.${format ?? "nk"}`).catch(complain);
      pressed.disabled = false;
    });
  function offer(label, what, formats) {
    const choice = h(
      "select",
      { "aria-label": `Format of the ${what}` },
      Object.entries(formats).map(([value, name]) => h("option", { value }, name)),
    );
    return h("div.row", save(label, what, choice), "as", choice);
  }
  const ofExamples = holdsPictures() ? { parquet: "Parquet" } : { ...TABLES, yml: "Rasa YAML" };
  const items = holdsPictures() ? "pictures" : "texts";
  const element = h(
    "div.narrow",
    heading(
      "Files",
      "CSV, Excel, JSON, Parquet, Rasa YAML, or one text a line. Pictures come in a ZIP with a folder for each class, or in Parquet.",
    ),
    h(
      "div.stack",
      uploader(
        "collect",
        `Collect ${items}`,
        "Recent items, without labels. They join the pool, where new classes are found.",
      ),
      uploader(
        "learn",
        "Learn from examples",
        "Items that already have labels. New labels become classes, and the old classes stay.",
      ),
      h(
        "section.card.detail.stack",
        h("h2", "Download"),
        model.status.keep_examples && offer("Examples", "examples", ofExamples),
        offer("Pool, with proposals", "pool", TABLES),
        h("div.row", save("A copy of the model", "model")),
      ),
    ),
  );
  return { element };
}
