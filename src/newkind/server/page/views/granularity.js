// Asks before proposals are replaced, and how fine the new ones should be.

import { ask } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";

const CHOICES = [
  [0.5, "Broader: about half as many"],
  [1, "As the items suggest"],
  [2, "Finer: about twice as many"],
];

let last = 1;

export async function askGranularity() {
  const select = h(
    "select",
    CHOICES.map(([value, words]) => h("option", { value, selected: value === last }, words)),
  );
  const sure = await ask({
    title: "Discover again?",
    words: "The pool is grouped afresh, and the new proposals replace the undecided ones.",
    more: h("label.field", "Groups", select),
    action: "Discover",
  });
  return sure && (last = Number(select.value));
}
