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
