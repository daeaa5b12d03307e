// The classes with their sizes and accuracy, and one of them or the whole model in detail.

import { getSlow } from "../lib/api.js";
import { bar, empty, fill, h, heading, link, load, paged } from "../lib/dom.js";
import { count, counted, matches, percent } from "../lib/format.js";
import { findClass, model } from "../lib/model.js";
import { classCard } from "./class.js";
import { overview } from "./overview.js";

export function classes(parameters) {
  const element = h("div");
  const head = h("div");
  const list = h("div");
  const detail = h("section.card.detail", { "aria-label": "Details" });
  const search = h("input", {
    type: "search",
    placeholder: "Find a class",
    "aria-label": "Find a class",
    oninput: drawList,
  });
  const ORDERS = {
    Name: () => 0,
    Largest: (a, b) => b.examples - a.examples,
    Smallest: (a, b) => a.examples - b.examples,
    Weakest: (a, b) => (recall.get(a.name) ?? 2) - (recall.get(b.name) ?? 2),
  };
  const order = h(
    "select",
    { "aria-label": "Order", onchange: drawList },
    Object.keys(ORDERS)
      .filter((name) => name !== "Weakest" || model.status.relearns)
      .map((name) => h("option", name)),
  );
  const side = h(
    "nav.card.side.tall",
    { "aria-label": "Classes" },
    h("div.tools", search, order),
    list,
  );
  const panes = h("div.panes", side, detail);
  let chosen = parameters.get("name");
  let recall = new Map();
  let estimate;

  function drawList() {
    const found = model.classes
      .filter(({ name }) => matches(name, search.value))
      .sort(ORDERS[order.value]);
    const whole = h(
      "button.pick",
      { type: "button", onclick: () => open(null) },
      h("span.name", "All classes"),
      h("span.meta", model.status.relearns ? "examples · right" : "examples"),
    );
    load(list, async () => {
      const page = (offset, limit) => found.slice(offset, offset + limit).map(row);
      const rows = await paged(h("ul.picks"), page, 200, h("p.soft.padded", "No class matches."));
      whole.ariaCurrent = chosen === null ? "true" : null;
      return [h("div.picks", whole), rows];
    }).then(() => {
      const pick = list.querySelector("li [aria-current]");
      const below = pick && pick.getBoundingClientRect().top - side.getBoundingClientRect().top;
      if (below > side.clientHeight - 50) side.scrollTop += below - side.clientHeight / 2;
    });
  }

  function row({ name, examples }) {
    const share = recall.get(name);
    return h(
      "li",
      h(
        "button.pick",
        {
          type: "button",
          "aria-current": String(name) === String(chosen) && "true",
          onclick: (event) => open(name, event.currentTarget),
        },
        h("span.name", name),
        h("span.figure.soft", count(examples)),
        model.status.relearns && [
          h(
            share < 0.7 ? "span.figure.weak" : "span.figure",
            share === undefined ? "–" : percent(share),
          ),
          bar(share ?? 0),
        ],
      ),
    );
  }

  function open(name, pick) {
    chosen = name;
    history.replaceState(null, "", name === null ? "#/classes" : link("classes", { name }));
    for (const other of list.querySelectorAll("[aria-current]")) other.ariaCurrent = null;
    (pick ?? (name === null ? list.querySelector(".pick") : null))?.setAttribute(
      "aria-current",
      "true",
    );
    drawDetail();
  }

  function drawDetail() {
    const one = chosen === null ? null : findClass(chosen);
    if (!one) chosen = null;
    fill(detail, one ? classCard(one, estimate, (name) => (chosen = name)) : overview(estimate));
  }

  function update() {
    if (!model.classes.length) {
      const upload = h("a.button.primary", { href: "#/files" }, "Upload a file");
      const words = "Learn from a file of labelled items, or accept a proposal.";
      return fill(
        element,
        heading("Classes"),
        h("div.card", empty("No classes yet", words, upload)),
      );
    }
    // It takes seconds on a large model, so everything else shows first. 422: too few examples.
    const asking = model.status.relearns ? getSlow("v1/estimate") : Promise.resolve(null);
    const asked = (estimate = asking.catch((error) =>
      error.status === 422 ? null : Promise.reject(error),
    ));
    asked.then(
      (report) => {
        if (asked !== estimate) return;
        recall = new Map(report?.classes.map((one) => [one.label, one.recall]));
        drawList();
      },
      () => {},
    );
    const noun = model.status.multi_label ? "label" : "example";
    const examples = model.classes.reduce((sum, one) => sum + one.examples, 0);
    fill(
      head,
      heading(
        "Classes",
        `${counted(model.classes.length, "class")} learned from ${counted(examples, noun)}`,
      ),
    );
    if (panes.parentNode !== element) fill(element, head, panes);
    drawDetail();
    drawList();
  }

  update();
  return { element, update };
}
