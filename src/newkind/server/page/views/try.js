// A box to try a text, a record or a picture in, and the reasons for its answer.

import { post } from "../lib/api.js";
import { change } from "../lib/changes.js";
import { chooseClass, chooseClasses } from "../lib/choosing.js";
import {
  bar,
  breakable,
  button,
  classLink,
  debounced,
  empty,
  fill,
  h,
  heading,
  load,
} from "../lib/dom.js";
import { percent, shorten } from "../lib/format.js";
import { asItem, holdsPictures, isRecord, showIn, shownItem, tags } from "../lib/items.js";
import { model } from "../lib/model.js";

const typed = new Map(); // by field, and under null for a plain text

export function trial() {
  const result = h("div.stack", { "aria-live": "polite" });
  const form = h("div.stack", { oninput: debounced(update, 250) });
  let fields;

  function box(name) {
    const text = h("textarea", {
      rows: name === null ? 2 : 1,
      dir: "auto",
      placeholder: name === null && "Type or paste a message",
      "aria-label": name === null && "A text to try",
      oninput: () => typed.set(name, text.value),
    });
    text.value = typed.get(name) ?? "";
    return name === null ? text : h("label.field", name, text);
  }

  function written() {
    const given = fields.filter((name) => typed.get(name)?.trim());
    if (!given.length || given[0] === null) return given.length > 0 && typed.get(null);
    return Object.fromEntries(given.map((name) => [name, typed.get(name)]));
  }

  const chooser = h("input", {
    type: "file",
    accept: "image/*",
    "aria-label": "A picture to try",
    onchange: update,
  });
  const drop = h(
    "label.drop",
    chooser,
    h("span", h("strong", "Choose a picture"), " or drop it here"),
  );

  function update() {
    const [file] = chooser.files;
    const names = model.status.fields.length ? model.status.fields : [null];
    if (JSON.stringify(names) !== JSON.stringify(fields)) fill(form, (fields = names).map(box));
    load(
      result,
      async () => {
        if (!model.classes.length) {
          return h(
            "div.card",
            empty("No classes yet", "Until the model has learned one, every item is unknown."),
          );
        }
        const item = holdsPictures() ? file && (await asItem(file)) : written();
        return (
          item && [
            file && showIn(h("img.tried", { alt: file.name }), file),
            reasons(item, await post("v1/explain", { item })),
          ]
        );
      },
      result.children.length ? null : "Reading…",
    );
  }

  update();
  setTimeout(() => form.querySelector("textarea").focus());
  const words = `See what the model answers, and why. Nothing that you ${holdsPictures() ? "try" : "type"} here is pooled.`;
  return {
    element: h(
      "div.narrow",
      heading("Try", words),
      h("div.stack", holdsPictures() ? drop : form, result),
    ),
    update,
  };
}

function reasons(item, explanation) {
  const { label, labels, best, confidence, score, threshold, ranking, examples } = explanation;
  const { read, fields, words } = explanation;
  const noun = holdsPictures() ? "picture" : isRecord(item) ? "record" : "text";
  async function teach() {
    const title = `Learn this ${noun} as`;
    const choice = await (model.status.multi_label
      ? chooseClasses(title, labels)
      : chooseClass(title, { likely: best, none: true, fresh: true }));
    if (choice) change("Learning…", "v1/learn", { items: [item], labels: [choice.label] });
  }
  const parts = fields.length ? fields : words.length ? [{ words }] : [];
  const everyWord = parts.flatMap((part) => part.words);
  const strongest = Math.max(...everyWord.map(({ weight }) => Math.abs(weight)), 0.05);
  const word = ({ text, weight }) => [
    h(
      weight < 0 ? "mark.against" : "mark",
      { "--share": Math.abs(weight) / strongest, title: weight.toFixed(2) },
      shorten(text, 200),
    ),
    " ",
  ];
  const part = ({ name, weight, confidence: sure, words }) =>
    h(
      "p.words",
      { dir: "auto" },
      name !== undefined &&
        h(
          "span.meta.below",
          `${name}: ${weight.toFixed(2)} of the score, ${sure.toFixed(2)} of the confidence`,
        ),
      words.map(word),
    );
  const spaced = (text) => text.trim().split(/\s+/).join(" ");
  const length = (one) => spaced(isRecord(one) ? Object.values(one).join(" ") : one).length;
  const rank = ([name, chance]) =>
    h("li.item.ranked", classLink(name), bar(chance), h("span.figure", percent(chance)));
  const similar = (one) =>
    h(
      "li.item",
      h(
        "span.text",
        shownItem(one.item, "examples", one.number),
        " ",
        tags(one.labels),
      ),
      h("span.meta", `${percent(one.similarity)} alike`),
    );
  const byPrecision = explanation.least_confidence !== null;
  const needed = threshold === null || byPrecision ? "" : `, and ${threshold.toFixed(2)} is needed`;
  const why =
    label === null
      ? [
          "The nearest class is ",
          classLink(best),
          byPrecision
            ? `, but at ${percent(confidence)} confidence the model does not answer, to keep its precision.`
            : `, but its score is only ${score.toFixed(2)}${needed}.`,
        ]
      : `${percent(confidence)} sure${labels.length > 1 ? ` of ${best}` : ""}. Its score is ${score.toFixed(2)}${needed}.`;
  return h(
    "div.card.detail.stack",
    h(
      "div.heading",
      h(
        "div",
        label === null
          ? h("h2.large.unknown", "Unknown")
          : h("h2.large.name", breakable(labels.join(", "))),
        h("p.soft", why),
      ),
      // A network would train a whole task on the one item.
      model.status.method === "kernel" && button(`Learn this ${noun} as…`, teach),
    ),
    Boolean(read) &&
      length(read) < length(item) &&
      h("div", h("h3.caption", "What was read"), h("p.read", shownItem(read))),
    parts.length > 0 &&
      h(
        "div",
        h("h3.caption", "Words that count for ", h("span.as-is", best)),
        parts.map(part),
      ),
    h("div", h("h3.caption", "Likeliest classes"), h("ul.rows", ranking.map(rank))),
    examples.length > 0 &&
      h("div", h("h3.caption", "Most similar examples"), h("ul.rows", examples.map(similar))),
  );
}
