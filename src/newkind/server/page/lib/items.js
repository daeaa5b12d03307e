// How an item looks, wherever it is listed: a text, a record's fields, or a picture's thumbnail and name.

import { blob } from "./api.js";
import { h } from "./dom.js";
import { shorten } from "./format.js";
import { model } from "./model.js";

export const holdsPictures = () => model.status?.kind === "picture";

// A list can hold hundreds, so each is fetched when it comes near the screen.
const watcher = new IntersectionObserver(
  (entries) =>
    entries.filter((entry) => entry.isIntersecting).forEach(({ target }) => fetchInto(target)),
  { rootMargin: "400px" },
);

async function fetchInto(image) {
  watcher.unobserve(image);
  // It fails where the item has just been decided, and its name is enough then.
  await blob(image.dataset.path).then(
    (file) => showIn(image, file),
    () => image.remove(),
  );
}

export function showIn(image, file) {
  image.onload = image.onerror = () => URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(file);
  return image;
}

export const isRecord = (item) => typeof item === "object";
const filled = (record) => Object.entries(record).filter(([, value]) => `${value ?? ""}`.trim());

/** An item in one line of text. */
export const caption = (item) =>
  isRecord(item)
    ? filled(item)
        .map(([, value]) => value)
        .join(" | ")
    : item;

/** A tag for each of an item's classes. */
export const tags = (labels) =>
  (labels.length ? labels : ["none of the classes"]).map((label) => [h("span.tag", label), " "]);

/** `among` is "examples" or "pool". */
export function shownItem(item, among, number) {
  if (isRecord(item)) {
    const field = ([name, value]) =>
      h("span", h("bdi.soft", shorten(name, 60)), " ", h("bdi", shorten(String(value), 300)));
    return h("span.record", filled(item).map(field));
  }
  if (!holdsPictures() || !among) return h("bdi", shorten(item));
  const image = h("img.thumbnail", { alt: "", "data-path": `v1/thumbnails/${among}/${number}` });
  watcher.observe(image);
  return h("span.picture", { title: item }, image, h("bdi", item.split(/[/\\]/).at(-1)));
}

/** A chosen file, as the API takes a picture in JSON. */
export function asItem(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ image: reader.result.split(",").at(-1), name: file.name });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
