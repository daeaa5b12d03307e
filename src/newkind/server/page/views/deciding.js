// What can be done with proposals. `desk` is the review view, which lists them.

import { post } from "../lib/api.js";
import { done, enqueue, recorded } from "../lib/changes.js";
import { counted } from "../lib/format.js";

export function accept(desk, id, name) {
  const without = [...desk.straysOf(id)];
  decide(desk, id, "Learning…", () => post("v1/accept", { proposals: [id], name, without }));
}

export function dismiss(desk, id) {
  decide(desk, id, "Dismissing…", async () => {
    await dropStrays(desk, id);
    return post("v1/dismiss", { proposals: [id] });
  });
}

export function rename(desk, id, name) {
  enqueue("Renaming…", async () => {
    await post(`v1/proposals/${id}/rename`, { name });
    desk.renamed(id, name);
  });
}

export function merge(desk, ids) {
  reshape(
    desk,
    ids,
    "Merging…",
    "v1/proposals/merge",
    ([one]) => `Merged into one proposal of ${counted(one.size, "item")}.`,
  );
}

export function split(desk, id) {
  reshape(
    desk,
    [id],
    "Splitting…",
    `v1/proposals/${id}/split`,
    ([a, b]) => `Split into “${a.name}” and “${b.name}”.`,
  );
}

async function decide(desk, id, doing, send) {
  desk.remove(id);
  const made = await enqueue(doing, async () => recorded(await send()));
  if (!made) desk.restore(id);
}

function reshape(desk, ids, doing, path, describe) {
  enqueue(doing, async () => {
    for (const id of ids) await dropStrays(desk, id);
    const { proposals, replaced } = await post(path, { proposals: ids });
    done(describe(proposals), async () => {
      const restored = [];
      for (const old of replaced) restored.push(await post("v1/proposals", old));
      await desk.reload(restored[0].id);
      return `Brought back ${restored.map(({ name }) => `“${name}”`).join(" and ")}.`;
    });
    await desk.reload(proposals[0].id);
  });
}

async function dropStrays(desk, id) {
  const strays = desk.straysOf(id);
  if (strays.size) await post(`v1/proposals/${id}/drop`, { pooled: [...strays] });
  strays.clear();
}
