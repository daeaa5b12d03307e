// Files in and out.

import { download } from "../lib/api.js";
import { complain } from "../lib/changes.js";
import { button, h, heading } from "../lib/dom.js";
import { uploader } from "./upload.js";

export function files() {
  const save = (label, path, name) =>
    button(label, async ({ currentTarget: pressed }) => {
      pressed.disabled = true;
      await download(`v1/export/${path}`, path === "model" ? {} : { format: "xlsx" }, name).catch(
        complain,
      );
      pressed.disabled = false;
    });
  const element = h(
    "div.narrow",
    heading("Files", "CSV, Excel, JSON, Parquet, Rasa YAML, or one text a line."),
    h(
      "div.stack",
      uploader(
        "collect",
        "Collect texts",
        "Recent tickets or messages, without labels. They join the pool, where new classes are found.",
      ),
      uploader(
        "learn",
        "Learn from examples",
        "Texts that already have labels. New labels become classes, and the old classes stay.",
      ),
      h(
        "section.card.detail.stack",
        h("h2", "Download"),
        h(
          "div.row",
          save("Examples", "examples", "examples.xlsx"),
          save("Pool, with proposals", "pool", "pool.xlsx"),
          save("A copy of the model", "model", "model.nk"),
        ),
      ),
    ),
  );
  return { element };
}
