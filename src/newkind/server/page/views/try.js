// A box to try a text or a picture in, and the reasons for its answer.

import { post } from "../lib/api.js";
import { change } from "../lib/changes.js";
import { chooseClass } from "../lib/choosing.js";
import {
  bar,
  breakable,
  button,
  classLink,
  debounced,
  empty,
  h,
  heading,
  load,
} from "../lib/dom.js";
import { percent, shorten } from "../lib/format.js";
import { asItem, holdsPictures, showIn, shownItem } from "../lib/items.js";
import { model } from "../lib/model.js";

let lastText = "";

export function trial() {
  const result = h("div.stack", { "aria-live": "polite" });
  const box = h(
    "textarea",
    {
      rows: 2,
      dir: "auto",
      placeholder: "Type or paste a message",
      "aria-label": "A text to try",
      oninput: debounced(update, 250),
    },
    lastText,
  );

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
    const text = (lastText = box.value);
    load(
      result,
      async () => {
        if (!model.classes.length) {
          return h(
            "div.card",
            empty("No classes yet", "Until the model has learned one, every item is unknown."),
          );
        }
        const item = holdsPictures() ? file && (await asItem(file)) : text.trim() !== "" && text;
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
  setTimeout(() => box.focus());
  const words = `See what the model answers, and why. Nothing that you ${holdsPictures() ? "try" : "type"} here is pooled.`;
  return {
    element: h(
      "div.narrow",
      heading("Try", words),
      h("div.stack", holdsPictures() ? drop : box, result),
    ),
    update,
  };
}

function reasons(item, explanation) {
  const { label, best, confidence, score, threshold, ranking, words, examples } = explanation;
  const noun = holdsPictures() ? "picture" : "text";
  async function teach() {
    const choice = await chooseClass(`Learn this ${noun} as`, {
      likely: best,
      none: true,
      fresh: true,
    });
    if (choice) change("Learning…", "v1/learn", { items: [item], labels: [choice.label] });
  }
  const strongest = Math.max(...words.map(({ weight }) => Math.abs(weight)), 0.05);
  const word = ({ text, weight }) => [
    h(
      weight < 0 ? "mark.against" : "mark",
      { "--share": Math.abs(weight) / strongest, title: weight.toFixed(2) },
      shorten(text, 200),
    ),
    " ",
  ];
  const rank = ([name, chance]) =>
    h("li.item.ranked", classLink(name), bar(chance), h("span.figure", percent(chance)));
  const similar = (one) =>
    h(
      "li.item",
      h(
        "span.text",
        shownItem(one.item, "examples", one.number),
        " ",
        h("span.tag", one.label ?? "none of the classes"),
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
      : `${percent(confidence)} sure. Its score is ${score.toFixed(2)}${needed}.`;
  return h(
    "div.card.detail.stack",
    h(
      "div.heading",
      h(
        "div",
        label === null ? h("h2.large.unknown", "Unknown") : h("h2.large.name", breakable(label)),
        h("p.soft", why),
      ),
      // A network would train a whole task on the one item.
      model.status.method === "kernel" && button(`Learn this ${noun} as…`, teach),
    ),
    words.length > 0 &&
      h(
        "div",
        h("h3.caption", "Words that count for ", h("span.as-is", best)),
        h("p.words", { dir: "auto" }, words.map(word)),
      ),
    h("div", h("h3.caption", "Likeliest classes"), h("ul.rows", ranking.map(rank))),
    examples.length > 0 &&
      h("div", h("h3.caption", "Most similar examples"), h("ul.rows", examples.map(similar))),
  );
}
