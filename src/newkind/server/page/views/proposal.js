// One proposal: its name, its items, and the buttons that decide it.

import { get } from "../lib/api.js";
import { chooseClass } from "../lib/choosing.js";
import { choose } from "../lib/dialogs.js";
import { button, classLink, fill, h, load, paged } from "../lib/dom.js";
import { count, counted, day, shorten } from "../lib/format.js";
import { holdsPictures, shownItem } from "../lib/items.js";
import { findClass } from "../lib/model.js";
import * as deciding from "./deciding.js";

export function proposalCard(proposal, desk) {
  const { id, size, keywords, nearest, typical, borderline } = proposal;
  const strays = desk.straysOf(id);
  const outcome = h("p.soft", { id: "outcome" });
  const items = h("div.stack");
  const name = h("input.title", {
    value: String(proposal.name),
    maxlength: 500,
    spellcheck: "false",
    autocomplete: "off",
    "aria-label": "Name",
    "aria-describedby": "outcome",
    oninput: update,
    onblur: keepName,
    onkeydown(event) {
      if (event.key === "Enter" && !event.isComposing && !event.repeat) accept();
      if (event.key === "Escape") name.blur();
    },
  });
  const list = holdsPictures() ? "ul.gallery" : "ul.rows";
  let kept = name.value;

  function update() {
    const known = findClass(name.value);
    const ticked = h(
      "strong",
      strays.size
        ? `${count(size - strays.size)} of ${counted(size, "item")}`
        : counted(size, "item"),
    );
    const near = nearest !== null &&
      nearest !== known?.name && [" Nearest known class: ", classLink(nearest)];
    const fate = known ? [" to add to ", classLink(known.name), "."] : " for a new class.";
    fill(outcome, ticked, fate, near);
  }

  function keepName() {
    name.value = name.value.trim() || kept;
    if (name.value !== kept) deciding.rename(desk, id, (kept = name.value));
    update();
  }

  function accept(label = name.value.trim()) {
    if (label === "") return name.focus();
    kept = name.value = name.value.trim() || kept;
    deciding.accept(desk, id, label);
  }

  async function addToClass() {
    const choice = await chooseClass("Add to a class", { likely: nearest });
    if (choice) accept(choice.label);
  }

  async function merge() {
    const shared = (one) =>
      one.keywords.filter((word) => keywords.includes(word)).length + (one.nearest === nearest);
    const choices = desk.others().sort((a, b) => shared(b) - shared(a));
    const other = await choose(
      "Merge with a proposal",
      choices.map((one) => ({ ...one, note: counted(one.size, "item") })),
    );
    if (other) deciding.merge(desk, [id, other.id]);
  }

  function item({ number, item: text, id: own, time }, key) {
    function onchange({ target }) {
      strays[target.checked ? "delete" : "add"](number);
      update();
    }
    return h(
      "li",
      h(
        "label.item",
        h("input", { type: "checkbox", checked: !strays.has(number), "data-key": key, onchange }),
        h("span.text", shownItem(text, "pool", number)),
        h("span.meta", own !== null && `#${shorten(String(own), 14)} · `, day(time)),
        key !== undefined && h("kbd", { "aria-hidden": "true" }, key),
      ),
    );
  }

  function group(title, members, first) {
    const rows = members.map((member, row) => item(member, (first + row + 1) % 10));
    return members.length > 0 && h("div", h("h2.caption", title), h(list, rows));
  }

  async function everything() {
    const page = async (offset, limit) =>
      (await get(`v1/proposals/${id}/items`, { offset, limit })).map((one) => item(one));
    return h("div", h("h2.caption", "Most typical first"), await paged(h(list), page, 200));
  }

  const card = {
    update,
    addToClass,
    merge,
    accept: () => accept(),
    edit: () => (name.focus(), name.select()),
    split: () => deciding.split(desk, id),
    dismiss: () => deciding.dismiss(desk, id),
    toggle: (key) => items.querySelector(`[data-key="${key}"]`)?.click(),
  };
  update();
  fill(
    items,
    group("Typical", typical, 0),
    group("Borderline", borderline, typical.length),
    size > typical.length + borderline.length &&
      h(
        "div.more",
        button(`Show all ${count(size)}`, () => load(items, everything), { kind: "quiet" }),
      ),
  );
  card.element = h(
    "div.stack",
    h("div", h("div.naming", name, h("kbd", { "aria-hidden": "true" }, "E")), outcome),
    h(
      "ul.chips",
      { "aria-label": "Keywords" },
      keywords.map((word) => h("li", word)),
    ),
    h(
      "div.row.actions",
      button("Accept", card.accept, { kind: "primary", key: "A" }),
      button("Add to class", addToClass, { key: "C" }),
      button("Merge", merge, { key: "M" }),
      button("Split", card.split, { key: "S" }),
      button("Dismiss", card.dismiss, { key: "D", title: "Noise: do not propose the like again" }),
    ),
    items,
  );
  return card;
}
