// The whole model: its estimated accuracy, and where it goes wrong.

import { classLink, fill, h, load } from "../lib/dom.js";
import { count, percent } from "../lib/format.js";
import { model } from "../lib/model.js";
import { doubted, searchable } from "./examples.js";

export function overview(estimate) {
  const measured = h("div.stack");
  if (!model.status.relearns) fill(measured, noEstimate());
  else load(measured, async () => measure(await estimate), "Estimating accuracy…");
  return h("div.stack", h("h2.large", "All classes"), measured, searchable(null));
}

export const noEstimate = () =>
  h("p.soft", "This model cannot estimate its own accuracy. Use newkind evaluate with a file.");

export function figures(pairs) {
  return h(
    "dl.figures",
    pairs.map(([value, words]) => h("div", h("dt", words), h("dd", value))),
  );
}

function measure(report) {
  if (!report || report.best_accuracy === null) {
    return h("p.soft", "Accuracy can be estimated once a class has two examples.");
  }
  const several = model.status.multi_label;
  const confusions = report.confusions.filter(
    (one) => one.truth !== null && one.predicted !== null,
  );
  const row = ({ truth, predicted, rows }) =>
    h(
      "li.item",
      h("span.text", classLink(truth), h("span.soft", " mistaken for "), classLink(predicted)),
      h("span.figure", `${count(rows)}×`),
    );
  return [
    figures([
      ...(several ? [[percent(report.micro_f1, 1), "F1 over all labels"]] : []),
      [percent(report.accuracy, 1), several ? "with every label right" : "answered rightly"],
      [percent(report.known_rejected, 1), "wrongly called unknown"],
      [percent(report.best_accuracy, 1), "right when it must choose"],
    ]),
    h("p.soft", "Estimated by answering each example as if it had not been learned."),
    confusions.length > 0 &&
      h(
        "div",
        h("h3.caption", "Commonest confusions"),
        h("ul.rows", confusions.slice(0, 5).map(row)),
      ),
    doubted(report, () => true),
  ];
}
