// One class: how well it does, what it is confused with, and its examples.

import { change } from "../lib/changes.js";
import { chooseClass } from "../lib/choosing.js";
import { ask } from "../lib/dialogs.js";
import { breakable, button, classLink, fill, h, load } from "../lib/dom.js";
import { count, counted, percent } from "../lib/format.js";
import { model } from "../lib/model.js";
import { doubted, searchable } from "./examples.js";
import { figures, noEstimate } from "./overview.js";

// Only a model of sums has no undo.
const canUndo = () => model.status.method !== "kernel" || model.status.keep_examples;

/** `follow(name)` keeps the class open under its next name. */
export function classCard({ name, examples }, estimate, follow) {
  const measured = h("div.stack");
  let rival;

  async function rename() {
    const field = { label: "New name", value: String(name), maxlength: 500 };
    const next = await ask({ title: `Rename ${name}`, field, action: "Rename" });
    if (next && (await change("Renaming…", "v1/rename", { old: name, new: next }))) follow(next);
  }

  async function merge() {
    const into = (await chooseClass(`Merge ${name} into`, { except: name, likely: rival }))?.label;
    if (into !== undefined && (await change("Merging…", "v1/merge", { names: [name], into })))
      follow(into);
  }

  async function forget() {
    const words = !model.status.relearns
      ? `The model stops answering with it. ${canUndo() ? "You can undo this" : "This cannot be undone"}.`
      : model.status.multi_label
        ? `Its ${counted(examples, "example")} lose this label. You can undo this.`
        : `Its ${counted(examples, "example")} go too, and the model answers as if it had never learned them. You can undo this.`;
    if (await ask({ title: `Forget ${name}?`, words, action: "Forget", kind: "danger" })) {
      change("Forgetting…", "v1/forget", { name });
    }
  }

  async function measure() {
    const report = await estimate;
    const own = report?.classes.find(({ label }) => label === name);
    if (!own) return h("p.soft", "Its accuracy can be estimated once it has two examples.");
    const confusions = report.confusions.filter(({ truth }) => truth === name);
    const rivals = confusions.filter(({ predicted }) => predicted !== null).slice(0, 5);
    rival = rivals[0]?.predicted;
    return [
      figures([
        [count(examples), "examples"],
        [percent(own.recall), "answered rightly"],
        [
          percent((confusions.find(({ predicted }) => predicted === null)?.rows ?? 0) / own.rows),
          model.status.multi_label ? "missed" : "called unknown",
        ],
        [percent(own.precision), "of its answers are right"],
      ]),
      rivals.length > 0 &&
        h(
          "div",
          h("h3.caption", "Mistaken for"),
          h(
            "ul.chips",
            rivals.map(({ predicted, rows }) => h("li", classLink(predicted), ` ${count(rows)}×`)),
          ),
        ),
      doubted(report, (one) => one.truths.includes(name)),
    ];
  }

  if (model.status.relearns) load(measured, measure, "Estimating accuracy…");
  else fill(measured, figures([[count(examples), "examples"]]), noEstimate());
  return h(
    "div.stack",
    h(
      "div.heading",
      h("h2.name.large", breakable(name)),
      h("div.row", button("Rename", rename), button("Merge", merge), button("Forget", forget)),
    ),
    measured,
    searchable(name),
  );
}
