// Files in and out.

import { download } from "../lib/api.js";
import { complain } from "../lib/changes.js";
import { button, h, heading } from "../lib/dom.js";
import { holdsPictures } from "../lib/items.js";
import { uploader } from "./upload.js";

export function files() {
  const save = (label, path, name) =>
    button(label, async ({ currentTarget: pressed }) => {
      pressed.disabled = true;
      await download(
        `v1/export/${path}`,
        path === "model" ? {} : { format: name.split(".")[1] },
        name,
      ).catch(complain);
      pressed.disabled = false;
    });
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
        h(
          "div.row",
          save("Examples", "examples", holdsPictures() ? "examples.parquet" : "examples.xlsx"),
          save("Pool, with proposals", "pool", "pool.xlsx"),
          save("A copy of the model", "model", "model.nk"),
        ),
      ),
    ),
  );
  return { element };
}
