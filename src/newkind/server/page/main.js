// Shows the view that the address names, and keeps it in step with the model.

import { idle } from "./lib/changes.js";
import { fill, load } from "./lib/dom.js";
import { count } from "./lib/format.js";
import { onKeys } from "./lib/keys.js";
import { model, refresh } from "./lib/model.js";
import { reference } from "./views/api.js";
import { classes } from "./views/classes.js";
import { files } from "./views/files.js";
import { history } from "./views/history.js";
import { map } from "./views/map.js";
import { review } from "./views/review.js";
import { trial } from "./views/try.js";

// A view takes the address's parameters and gives {element, keys?, update?}.
const VIEWS = { review, classes, map, try: trial, files, history, api: reference };
const SECONDS_BETWEEN_LOOKS = 5;

const main = document.querySelector("main");
let current = null;

function show() {
  const [path, query] = location.hash.slice(2).split("?");
  const name = Object.hasOwn(VIEWS, path) ? path : "review";
  for (const link of document.querySelectorAll(".top a:not(.brand)")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
  document.title = `${name === "api" ? "API" : name[0].toUpperCase() + name.slice(1)} · newkind`;
  current = null;
  load(main, async (isLatest) => {
    await idle();
    await refresh();
    const view = await VIEWS[name](new URLSearchParams(query));
    if (isLatest()) current = view;
    return view.element;
  });
}

model.addEventListener("status", () => {
  const { name, proposals } = model.status;
  fill(document.getElementById("model"), name);
  fill(document.getElementById("waiting"), proposals ? count(proposals) : null);
});
model.addEventListener("change", () => current?.update?.());

onKeys(() => current?.keys ?? []);
addEventListener("hashchange", () => {
  show();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});
// The command line and other people change the model too. A failed look is simply repeated.
setInterval(() => document.hidden || refresh().catch(() => {}), SECONDS_BETWEEN_LOOKS * 1000);
show();
