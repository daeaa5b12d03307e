// Questions that wait for an answer. Each gives undefined when it is cancelled.

import { button, fill, h } from "./dom.js";
import { matches } from "./format.js";

const MOST_CHOICES = 50;

/** `make(answer)` gives the content. */
export function dialog(title, make) {
  return new Promise((resolve) => {
    const element = h("dialog", { "aria-label": title, closedby: "any", onclose: () => answer() });
    function answer(value) {
      element.close();
      element.remove();
      resolve(value);
    }
    document.body.append(fill(element, h("h2", title), make(answer)));
    element.showModal();
    element.querySelector("input:not([type=checkbox])")?.select();
  });
}

/** Gives the field's text, or true where there is no field. `more` is any other content. */
export function ask({ title, words, field, more, action, kind = "primary" }) {
  return dialog(title, (answer) => {
    const { label, ...attributes } = field ?? {};
    const input = field && h("input", { required: true, autocomplete: "off", ...attributes });
    function onsubmit(event) {
      event.preventDefault();
      answer(input ? input.value.trim() : true);
    }
    return h(
      "form.stack",
      { onsubmit },
      words && h("p.soft", words),
      input && h("label.field", label, input),
      more,
      h(
        "div.row.end",
        button("Cancel", () => answer()),
        h(`button.${kind}`, action),
      ),
    );
  });
}

/** Gives one of `choices`, each {name, note, …}. `other(text)` may make one of what was typed. */
export function choose(title, choices, other) {
  return dialog(title, (answer) => {
    const list = h("ul.choices", { role: "listbox", id: "choices", "aria-label": title });
    const none = h("p.soft");
    const search = h("input", {
      role: "combobox",
      placeholder: "Type to search",
      autocomplete: "off",
      "aria-label": "Search",
      "aria-controls": "choices",
      "aria-expanded": "true",
      oninput: filter,
      onkeydown,
    });
    let shown;
    let place;

    function filter() {
      const text = search.value.trim();
      const isExact = (one) => String(one.name).toLowerCase() === text.toLowerCase();
      const found = choices.filter((one) => matches(one.name, text));
      shown = found.sort((a, b) => isExact(b) - isExact(a)).slice(0, MOST_CHOICES);
      if (other && text && !shown.some(isExact)) shown.push(other(text));
      const option = (one, row) =>
        h(
          "li",
          { role: "option", id: `choice-${row}`, onclick: () => answer(one) },
          h("span.name", one.name),
          h("span.soft", one.note),
        );
      fill(list, shown.map(option));
      fill(none, !shown.length && "Nothing matches.");
      point(0);
    }

    function point(row) {
      place = Math.max(0, Math.min(row, shown.length - 1));
      [...list.children].forEach((option, at) => (option.ariaSelected = at === place));
      list.children[place]?.scrollIntoView({ block: "nearest" });
      search.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
    }

    function onkeydown(event) {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) point(place + step);
      else if (event.key === "Enter" && !event.isComposing && shown[place]) answer(shown[place]);
      else return;
      event.preventDefault();
    }

    filter();
    return h(
      "div.stack",
      search,
      list,
      none,
      h(
        "div.row.end",
        button("Cancel", () => answer()),
      ),
    );
  });
}
