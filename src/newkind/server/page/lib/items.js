// How an item looks, wherever it is listed: a text, or a picture's thumbnail and name.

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

/** `among` is "examples" or "pool". */
export function shownItem(item, among, number) {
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
