// Takes a file, shows how it will be read, and then learns or collects it.

import { upload } from "../lib/api.js";
import { enqueue, recorded, say } from "../lib/changes.js";
import { button, fill, h, load } from "../lib/dom.js";
import { count, counted } from "../lib/format.js";
import { isRecord, shownItem, tags } from "../lib/items.js";

const LARGEST_MIB = 128;
const COLUMNS = {
  learn: { label: ["Labels", "Automatic"], id: ["Your ids", "None"] },
  collect: { id: ["Your ids", "None"], time: ["Times", "None"] },
};

export function uploader(purpose, title, words) {
  const stage = h("div.stack");
  const input = h("input", {
    type: "file",
    "aria-label": `${title}: choose a file`,
    onchange: take,
  });
  let file;
  let options;

  function take() {
    if (!input.files.length) return;
    [file, options] = [input.files[0], {}];
    input.value = "";
    preview();
  }

  function preview() {
    load(
      stage,
      async () => {
        if (file.size > LARGEST_MIB * 2 ** 20) {
          return h(
            "p.problem",
            { role: "alert" },
            `${file.name} is over the limit of ${LARGEST_MIB} MiB. Upload it in parts.`,
          );
        }
        return show(await upload(`v1/files/preview/${purpose}`, file, options));
      },
      `Reading ${file.name}…`,
    );
  }

  function setting(name, label, control) {
    control.value = options[name] ?? "";
    control.addEventListener("change", () => {
      options[name] = control.value;
      preview();
    });
    return h("label.field", label, control);
  }

  function tick(name, label) {
    const onchange = ({ target }) => (options[name] = target.checked || null);
    return h("label.tick", h("input", { type: "checkbox", checked: options[name], onchange }), label);
  }

  function show({ columns, rows, classes, items, labels, notes, problem }) {
    const choices = (first) =>
      h(
        "select",
        h("option", { value: "" }, first),
        columns.map((one) => h("option", { value: one }, one)),
      );
    // One choice for each field of a record, and a spare one to add another.
    const found = Object.keys(items.find(isRecord) ?? {}).filter((one) => columns.includes(one));
    const chosen = options.text?.length ? options.text : found;
    const text = (column, at) => {
      const control = choices(at ? "None" : "Automatic");
      control.value = column;
      control.addEventListener("change", () => {
        const next = Object.assign([...chosen], { [at]: control.value });
        options.text = next[0] ? [...new Set(next.filter(Boolean))] : [];
        preview();
      });
      return h("label.field", at ? `Field ${at + 1}` : "Texts", control);
    };
    const row = (item, at) =>
      h(
        "li.item",
        h(
          "span.text",
          shownItem(item),
          " ",
          purpose === "learn" && tags([labels[at] ?? []].flat()),
        ),
      );
    const action =
      purpose === "learn"
        ? `Learn ${counted(rows, "row")} in ${counted(classes, "class")}`
        : `Collect ${counted(rows, "row")}`;
    return [
      h("h3.name", file.name),
      h(
        "div.row.fields",
        columns.length > 1 && [...chosen, ""].map(text),
        columns.length > 1 &&
          Object.entries(COLUMNS[purpose]).map(([name, [label, first]]) =>
            setting(name, label, choices(first)),
          ),
        Boolean(options.time) &&
          setting(
            "day_first",
            "01/02 means",
            h(
              "select",
              h("option", { value: "" }, "Automatic"),
              h("option", { value: "true" }, "1 February"),
              h("option", { value: "false" }, "January 2"),
            ),
          ),
        purpose === "learn" &&
          setting("none", "Label for “no class”", h("input", { placeholder: "None" })),
        /\.(xls.?|ods)$/i.test(file.name) &&
          setting("sheet", "Sheet", h("input", { placeholder: "The first" })),
      ),
      purpose === "learn" &&
        h(
          "div.row",
          tick("closed", "These classes cover everything"),
          classes > 100 && tick("many_classes", "So many classes are meant"),
        ),
      problem
        ? h("p.problem", { role: "alert" }, problem)
        : [h("ul.rows", items.map(row)), notes.length > 0 && h("p.soft", notes.join(" "))],
      h(
        "div.row",
        !problem && button(action, send, { kind: "primary" }),
        button("Cancel", () => fill(stage)),
      ),
    ];
  }

  async function send() {
    const [sent, settings] = [file, { ...options }];
    stage.inert = true;
    const outcome = await enqueue(purpose === "learn" ? "Learning…" : "Collecting…", async () => {
      const { change, rows, unknown } = await upload(`v1/files/${purpose}`, sent, settings);
      if (change) return [recorded(change).summary, "#/classes", "See the classes"];
      say(`Collected ${sent.name}.`);
      return [
        `Collected ${counted(rows, "row")}; ${count(unknown)} are unknown.`,
        "#/review",
        "Go to Review",
      ];
    });
    stage.inert = false;
    if (!outcome || file !== sent) return;
    const [summary, href, next] = outcome;
    fill(stage, h("div.heading", h("p", summary), h("a.button.primary", { href }, next)));
    stage.querySelector("a").focus();
  }

  const drop = h("label.drop", input, h("span", h("strong", "Choose a file"), " or drop it here"));
  return h(
    "section.card.detail.stack",
    { "aria-label": title },
    h("div", h("h2", title), h("p.soft", words)),
    drop,
    stage,
  );
}
