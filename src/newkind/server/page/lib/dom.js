// Builds elements. Strings only ever become text nodes, so no stored text is read as HTML.

const SVG = new Set(["svg", "path", "line", "circle", "text", "title"]);

/** h("p.note", {title: "…", onclick}, "text", child). The attributes may be left out. */
export function h(selector, ...children) {
  const [tag, ...names] = selector.split(".");
  const element = SVG.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  if (names.length) element.classList.add(...names);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  const nodes = children.flat(Infinity).filter((child) => (child ?? false) !== false);
  element.replaceChildren(...nodes);
  return element;
}

/** `key` is a shortcut to show on it. */
export function button(label, onclick, { kind = "plain", key, ...attributes } = {}) {
  return h(
    `button.${kind}`,
    { type: "button", onclick, "aria-keyshortcuts": key, ...attributes },
    label,
    key && h("kbd", { "aria-hidden": "true" }, key),
  );
}

export const link = (view, parameters) => `#/${view}?${new URLSearchParams(parameters)}`;
export const classLink = (name) =>
  h("a.name", { href: link("classes", { name }) }, breakable(name));
export const breakable = (name) =>
  String(name)
    .split(/(?<=_)/)
    .map((part) => [part, h("wbr")]);
export const bar = (share) => h("span.bar", { "--share": Math.max(0, Math.min(share, 1)) });
export const spinner = (words) => h("p.loading", { role: "status" }, words);

export function heading(title, words, ...actions) {
  return h("div.heading", h("div", h("h1", title), h("p.soft", words)), h("div.row", actions));
}

export function empty(title, words, ...actions) {
  return h("div.empty", h("h2", title), h("p.soft", words), h("div.row", actions));
}

const latest = new WeakMap();

/** Fills an element with what `make` gives, with a state for waiting and one for failing. */
export async function load(element, make, waiting = "Loading…") {
  latest.set(element, make);
  const isLatest = () => latest.get(element) === make;
  const slow = setTimeout(() => isLatest() && waiting && fill(element, spinner(waiting)), 200);
  let content;
  try {
    content = await make(isLatest);
  } catch (error) {
    const again = button("Try again", () => load(element, make, waiting));
    content = h("div", { role: "alert" }, empty("That did not load", error.message, again));
  }
  clearTimeout(slow);
  if (isLatest()) fill(element, content);
}

/** A list that grows by a page at a time. `page(offset, limit)` gives its elements. */
export async function paged(list, page, limit, nothing = null) {
  const foot = h("div.more");
  async function more() {
    const rows = await page(list.children.length, limit + 1);
    list.append(...rows.slice(0, limit));
    return rows.length > limit && button("Show more", () => load(foot, more));
  }
  fill(foot, await more());
  return list.children.length ? [list, foot] : nothing;
}

export function debounced(act, milliseconds = 200) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(act, milliseconds);
  };
}
