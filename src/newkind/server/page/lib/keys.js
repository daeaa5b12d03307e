// Single-key shortcuts. Each is {keys, does, act, repeats?}.

import { undo } from "./changes.js";
import { dialog } from "./dialogs.js";
import { button, h } from "./dom.js";

const TYPING = "input:not([type=checkbox], [type=file]), textarea, select";
const EVERYWHERE = [
  { keys: ["u"], does: "Undo", act: undo },
  { keys: ["?"], does: "Show these keys", act: showKeys },
];

let all = () => EVERYWHERE;
const areOn = () => localStorage.getItem("keys") !== "off";

export function onKeys(ofView) {
  all = () => [...ofView(), ...EVERYWHERE];
  addEventListener("keydown", (event) => {
    if (!areOn() || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches?.(TYPING) || document.querySelector("dialog")) return;
    const key = event.key.toLowerCase();
    const shortcut = all().find(({ keys }) => keys.includes(key));
    if (!shortcut) return;
    event.preventDefault();
    // A key that is held down must not decide one proposal after another.
    if (!event.repeat || shortcut.repeats) shortcut.act(key);
  });
}

export function showKeys() {
  const shown = (keys) => (keys.length > 1 ? [keys[0], keys.at(-1)] : keys);
  const onchange = (event) => localStorage.setItem("keys", event.target.checked ? "on" : "off");
  dialog("Keyboard", (close) =>
    h(
      "div.stack",
      h(
        "dl.keys",
        all().map(({ keys, does }) => [
          h(
            "dt",
            shown(keys).map((key, at) => [at > 0 && " to ", h("kbd", key.toUpperCase())]),
          ),
          h("dd", does),
        ]),
      ),
      h(
        "label.row",
        h("input", { type: "checkbox", checked: areOn(), onchange }),
        "Use these keys",
      ),
      h(
        "div.row.end",
        button("Close", () => close()),
      ),
    ),
  );
}
