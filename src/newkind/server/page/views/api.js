// The API's reference, drawn from its OpenAPI description.

import { get } from "../lib/api.js";
import { h, heading } from "../lib/dom.js";

export async function reference() {
  const { paths, components } = await get("openapi.json");
  const resolve = (schema) =>
    schema.$ref ? components.schemas[schema.$ref.split("/").at(-1)] : schema;

  function type(schema) {
    if (schema.$ref) return `{${Object.keys(resolve(schema).properties ?? {}).join(", ")}}`;
    const choices = schema.anyOf ?? schema.oneOf;
    if (choices) return choices.map(type).join(" | ");
    if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
    if (schema.type === "array")
      return `[${(schema.prefixItems ?? [schema.items]).map(type).join(", ")}]`;
    if (schema.additionalProperties) return `{name: ${type(schema.additionalProperties)}}`;
    return schema.format === "binary" ? "a file" : (schema.type ?? "any");
  }

  function field(name, schema, required) {
    const words = [type(schema), !required && "optional"].filter(Boolean).join(", ");
    return h(
      "li.item",
      h("code", name),
      h(
        "span.text",
        h("span.soft", words),
        schema.description && h("span.below", schema.description),
      ),
    );
  }

  function fields(content) {
    const given = Object.values(content)[0].schema;
    const { properties, required = [] } = resolve(given.anyOf?.[0] ?? given);
    if (!properties) return h("li.item.soft", type(given));
    return Object.entries(properties).map(([name, schema]) =>
      field(name, schema, required.includes(name)),
    );
  }

  function operation({ method, path, description, parameters, requestBody, responses }) {
    const part = (title, rows) => rows && h("div", h("h3.caption", title), h("ul.rows", rows));
    const words = description.split("`").map((text, at) => (at % 2 ? h("code", text) : text));
    return h(
      "details.route",
      h(
        "summary",
        h("span.tag", method.toUpperCase()),
        " ",
        h("code", path),
        h("span.soft.below", words),
      ),
      h(
        "div.stack",
        part(
          "Parameters",
          parameters?.map((one) => field(one.name, one.schema, one.required)),
        ),
        part("Body", requestBody && fields(requestBody.content)),
        part("Reply", fields(responses[200].content)),
      ),
    );
  }

  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, rest]) => ({ method, path, ...rest })),
  );
  const sections = [...new Set(operations.map(({ tags }) => tags[0]))].map((tag) =>
    h(
      "section.card.detail",
      h("h2", tag),
      operations.filter(({ tags }) => tags[0] === tag).map(operation),
    ),
  );
  const source = h("a.button.plain", { href: "openapi.json" }, "openapi.json");
  return {
    element: h(
      "div.narrow",
      heading("API", "All that this page does, a program can do.", source),
      h("div.stack", sections),
    ),
  };
}
