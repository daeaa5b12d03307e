// Sends changes one after another, says how each went, and remembers how to take it back.

import { post } from "./api.js";
import { button, fill, h } from "./dom.js";
import { refresh } from "./model.js";

const SECONDS_SHOWN = 8;

const undoers = [];
let queue = Promise.resolve();
let pending = 0;
let timer;
let slow;

export const idle = () => queue;
export const isBusy = () => pending > 0;

/** Runs `work` after all earlier work. Gives its result, or undefined once a failure is shown. */
export function enqueue(doing, work) {
  pending += 1;
  queue = queue.then(async () => {
    slow = setTimeout(() => say(h("span.loading", doing), { stays: true }), 300);
    try {
      return await work();
    } catch (error) {
      complain(error);
    } finally {
      clearTimeout(slow);
      document.querySelector("#toast .loading")?.parentElement.remove();
      pending -= 1;
      if (!pending) refresh().catch(() => {});
    }
  });
  return queue;
}

/** Posts something that the model's history records. */
export function change(doing, path, body) {
  return enqueue(doing, async () => recorded(await post(path, body)));
}

export function recorded(made) {
  if (made.state === "undoable") done(made.summary, () => undoChange(made.number));
  else say(made.summary);
  return made;
}

export function done(words, undoer) {
  undoers.push(undoer);
  say(words, { action: button("Undo", undo, { kind: "quiet", key: "U" }) });
}

/** Takes back only what was done in this tab. The history view reaches further. */
export function undo() {
  return enqueue("Undoing…", async () => {
    const undoer = undoers.pop();
    say(undoer ? await undoer() : "Nothing to undo here. Earlier changes are under History.");
  });
}

export async function undoChange(number) {
  return (await post("v1/undo", { change: number })).summary;
}

export function forgetUndoers() {
  undoers.length = 0;
}

export function say(words, { action, stays } = {}) {
  const place = document.getElementById("toast");
  const clear = () => (place.matches(":hover, :focus-within") ? wait() : fill(place));
  const wait = () => (timer = setTimeout(clear, SECONDS_SHOWN * 1000));
  clearTimeout(timer);
  clearTimeout(slow); // or a late spinner would take the place of the result
  fill(place, h("div.toast", typeof words === "string" ? h("span", words) : words, action));
  if (!stays) wait();
}

export function complain(error) {
  const place = document.getElementById("alert");
  const close = button("Close", () => fill(place), { kind: "quiet" });
  fill(place, h("div.toast.bad", h("span", error.message), close));
}

addEventListener("beforeunload", (event) => pending && event.preventDefault());
