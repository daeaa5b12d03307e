// Asks which class is meant.

import { choose } from "./dialogs.js";
import { counted } from "./format.js";
import { model } from "./model.js";

/** Gives {name, label}. `likely` comes first, and `none` also offers none of the classes. */
export function chooseClass(title, { likely, except, none, fresh } = {}) {
  const choices = model.classes
    .filter(({ name }) => name !== except)
    .sort((a, b) => (b.name === likely) - (a.name === likely))
    .map(({ name, examples }) => ({
      name,
      label: name,
      note: (name === likely ? "most alike · " : "") + counted(examples, "example"),
    }));
  if (none) choices.splice(1, 0, { name: "None of the classes", label: null, note: "" });
  return choose(title, choices, fresh && ((name) => ({ name, label: name, note: "a new class" })));
}

/** For a model of several labels: each choice adds a class or takes it away. Gives {label: list}. */
export async function chooseClasses(title, labels) {
  const done = { name: `Save: ${labels.join(", ") || "none of the classes"}`, note: "" };
  const choices = model.classes
    .map(({ name }) => ({ name, label: name, note: labels.includes(name) ? "remove" : "add" }))
    .sort((a, b) => labels.includes(b.name) - labels.includes(a.name));
  const fresh = (name) => ({ name, label: name, note: "a new class" });
  const choice = await choose(title, [done, ...choices], fresh);
  if (!choice || choice === done) return choice && { label: labels };
  const others = labels.filter((label) => label !== choice.label);
  return chooseClasses(title, others.length < labels.length ? others : [...labels, choice.label]);
}
