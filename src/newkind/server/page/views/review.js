// The proposals, largest first, with one of them open.

import { get, post } from "../lib/api.js";
import { enqueue, forgetUndoers, isBusy, say } from "../lib/changes.js";
import { bar, button, empty, fill, h, heading, load, spinner } from "../lib/dom.js";
import { count, counted } from "../lib/format.js";
import { showKeys } from "../lib/keys.js";
import { findClass, model } from "../lib/model.js";
import { askGranularity } from "./granularity.js";
import { proposalCard } from "./proposal.js";

export async function review(parameters) {
  const element = h("div");
  const head = h("div");
  const list = h("ul.picks");
  const detail = h("section.card.detail", { "aria-label": "The open proposal" });
  const panes = h("div.panes", h("nav.card.side", { "aria-label": "Proposals" }, list), detail);
  const strays = new Map(); // each proposal's unticked items
  const decided = new Map();
  let proposals = [];
  let openId = null;
  let card = null;
  let discovering = false;
  let version = 0;

  const place = () => proposals.findIndex(({ id }) => id === openId);
  const desk = {
    others: () => proposals.filter(({ id }) => id !== openId),
    straysOf: (id) => strays.get(id) ?? strays.set(id, new Set()).get(id),
    reload,
    renamed(id, name) {
      show(proposals.map((one) => (one.id === id ? { ...one, name } : one)));
    },
    /** Moves on at once, while the server is still learning. */
    remove(id) {
      decided.set(
        id,
        proposals.find((one) => one.id === id),
      );
      show(proposals.filter((one) => one.id !== id));
    },
    /** The server refused the decision. The proposal may be gone, or the server may be. */
    async restore(id) {
      show(
        [...proposals, decided.get(id)].sort((a, b) => b.size - a.size),
        id,
      );
      await update();
    },
  };

  async function reload(wanted) {
    const turn = ++version;
    const found = await get("v1/proposals");
    if (turn === version) show(found, wanted);
  }

  function show(found, wanted = openId) {
    const next = found[Math.min(Math.max(place(), 0), found.length - 1)];
    version += 1;
    proposals = found;
    draw();
    open((found.find(({ id }) => id === wanted) ?? next)?.id ?? null);
  }

  function draw() {
    const items = proposals.reduce((sum, { size }) => sum + size, 0);
    const again = button("Discover again", discover);
    const keys = button("Keys", showKeys, { kind: "quiet.wide-only", key: "?" });
    const words = `${counted(proposals.length, "proposal")} from ${counted(items, "pooled item")}`;
    if (discovering || model.status.discovering) {
      fill(element, heading("Review"), h("div.card", spinner("Grouping the pool into proposals…")));
    } else if (!proposals.length) {
      fill(element, heading("Review"), h("div.card", nothingToReview(discover)));
    } else {
      fill(head, heading("Review", words, keys, again));
      fill(list, proposals.map(row));
      if (panes.parentNode !== element) fill(element, head, panes);
    }
  }

  function row({ id, name, size }) {
    const known = findClass(name);
    return h(
      "li",
      h(
        "button.pick",
        { type: "button", "data-id": id, onclick: () => open(id) },
        h("span.name", name),
        h(known ? "span.tag" : "span.tag.new", known ? "known" : "new"),
        h("span.figure", count(size)),
        bar(size / proposals[0].size),
      ),
    );
  }

  function open(id) {
    for (const pick of list.querySelectorAll("[aria-current]")) pick.ariaCurrent = null;
    const pick = list.querySelector(`[data-id="${id}"]`);
    if (pick) pick.ariaCurrent = "true";
    if (id === openId) return;
    if (detail.contains(document.activeElement))
      document.querySelector("main").focus({ preventScroll: true });
    [openId, card] = [id, null];
    if (id === null) return;
    detail.inert = true; // the last proposal's buttons are still on screen
    load(detail, async (isLatest) => {
      const proposal = await get(`v1/proposals/${id}`).finally(
        () => (detail.inert = !isLatest() && detail.inert),
      );
      if (!isLatest() || id !== openId) return null;
      card = proposalCard(proposal, desk);
      pick?.scrollIntoView({ block: "nearest", inline: "nearest" });
      return card.element;
    });
  }

  async function discover() {
    const granularity = proposals.length ? await askGranularity() : 1;
    if (!granularity) return;
    discovering = true;
    draw();
    const found = await enqueue("Discovering…", () => post("v1/discover", { granularity }));
    discovering = model.status.discovering = false;
    if (found) forgetUndoers();
    if (found?.length === 0) say("No group stands out yet. Collect more items and try again.");
    show(found ?? proposals, found?.[0]?.id);
  }

  const step = (by) => proposals[place() + by] && open(proposals[place() + by].id);
  const onCard = (keys, does, name) => ({ keys: [...keys], does, act: (key) => card?.[name](key) });
  const keys = [
    { keys: ["j"], does: "Next proposal", act: () => step(1), repeats: true },
    { keys: ["k"], does: "Previous proposal", act: () => step(-1), repeats: true },
    onCard("a", "Accept", "accept"),
    onCard("e", "Edit the name; Enter then accepts", "edit"),
    onCard("c", "Add to an existing class", "addToClass"),
    onCard("m", "Merge with another proposal", "merge"),
    onCard("s", "Split in two", "split"),
    onCard("d", "Dismiss as noise", "dismiss"),
    onCard("1234567890", "Untick or tick an item", "toggle"),
  ];

  async function update() {
    if (isBusy()) return;
    const seen = new Set(proposals.map(({ id }) => id));
    const turn = version;
    const found = await get("v1/proposals").catch(() => null);
    if (!found || turn !== version || isBusy()) return;
    const back = found.filter(({ id }) => !seen.has(id)); // one that an undo brought back opens
    show(found, back.length === 1 ? back[0].id : openId);
    card?.update();
  }

  await reload(Number(parameters.get("proposal")));
  return { element, keys, update };
}

function nothingToReview(discover) {
  const { unknown, pooled, classes } = model.status;
  const upload = h(
    `a.button.${pooled ? "plain" : "primary"}`,
    { href: "#/files" },
    "Upload a file",
  );
  if (pooled) {
    const words = `The pool holds ${counted(pooled, "item")}, ${count(unknown)} of them unknown. Discover groups them into named proposals.`;
    return empty(
      "No proposals to review",
      words,
      button("Discover", discover, { kind: "primary" }),
      upload,
    );
  }
  return classes
    ? empty(
        "The pool is empty",
        "Items gather here as the model answers them, or from a file.",
        upload,
      )
    : empty(
        "Start with a file",
        "Upload labelled items to learn from, or unlabelled ones to find classes in.",
        upload,
      );
}
