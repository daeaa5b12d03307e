// Every change, newest first. The last one can be undone.

import { get } from "../lib/api.js";
import { enqueue, forgetUndoers, say, undoChange } from "../lib/changes.js";
import { button, empty, h, heading, load, paged } from "../lib/dom.js";
import { moment, percent } from "../lib/format.js";

export function history() {
  const card = h("div.card.detail");

  function update() {
    let last;
    async function page(offset, limit) {
      const changes = await get("v1/history", { offset, limit });
      last ??= changes.find(({ state }) => state !== "undone");
      return changes.map((one) => row(one, one === last && one.state === "undoable"));
    }
    const nothing = empty("No changes yet", "All that the model learns or forgets is listed here.");
    load(card, () => paged(h("ol.rows"), page, 100, nothing));
  }

  update();
  const words = "Every change to the model, from this page, the API or the command line.";
  return { element: h("div.narrow", heading("History", words), card), update };
}

function row(
  { number, time, summary, state, accuracy_before: before, accuracy_after: after },
  canUndo,
) {
  function undo(event) {
    event.currentTarget.disabled = true;
    forgetUndoers();
    enqueue("Undoing…", async () => say(await undoChange(number)));
  }
  const accuracy = before !== null && ` · old classes ${percent(before, 1)} → ${percent(after, 1)}`;
  return h(
    "li.item",
    h(
      "span.text",
      state === "undone" ? h("s", summary) : summary,
      h("span.meta.below", moment(time), accuracy),
    ),
    state === "undone" && h("span.tag", "undone"),
    canUndo && button("Undo", undo),
  );
}
