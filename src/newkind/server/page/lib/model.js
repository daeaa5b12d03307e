// The model's status and classes, as last seen. Fires "status", and "change" when it differs.

import { get } from "./api.js";

export const model = Object.assign(new EventTarget(), { status: null, classes: [] });

let asked = 0;
let answered = 0;

export async function refresh() {
  const turn = ++asked;
  const status = await get("v1/status");
  const same = model.status?.revision === status.revision;
  const classes = same ? model.classes : await get("v1/classes");
  if (turn < answered) return;
  answered = turn;
  const before = model.status;
  Object.assign(model, { status, classes });
  model.dispatchEvent(new Event("status"));
  if (["revision", "proposals", "discovering"].some((name) => before?.[name] !== status[name])) {
    model.dispatchEvent(new Event("change"));
  }
}

export function findClass(name) {
  const folded = (text) => String(text).trim().replace(/\s+/g, " ").toLowerCase();
  return model.classes.find((one) => folded(one.name) === folded(name));
}
