// Talks to the server, and asks for its token when it wants one.

import { ask } from "./dialogs.js";
import { h } from "./dom.js";
import { sentence } from "./format.js";

let asking = null;

export const get = async (path, query) => (await send(path, query)).json();

const slowOnes = new Map();

/** One at a time for each path, or slow answers would take all of the browser's few connections. */
export function getSlow(path) {
  const next = () => get(path);
  slowOnes.set(path, slowOnes.get(path)?.then(next, next) ?? next());
  return slowOnes.get(path);
}

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await send(path, {}, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

export async function upload(path, file, query) {
  return (await send(path, { ...query, name: file.name }, { method: "POST", body: file })).json();
}

/** A plain link or image could not carry the token. */
export const blob = async (path, query) => (await send(path, query)).blob();

export async function download(path, query, name) {
  const href = URL.createObjectURL(await blob(path, query));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function send(path, query = {}, options = {}) {
  const given = Object.entries(query)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => (value ?? "") !== "");
  const token = sessionStorage.getItem("token");
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  let response;
  try {
    response = await fetch(`${path}?${new URLSearchParams(given)}`, { ...options, headers });
  } catch {
    throw new Error("The server does not answer. Check that newkind serve is still running.");
  }
  if (response.ok) return response;
  const wantsToken = response.status === 401 || (response.status === 403 && token);
  if (wantsToken && (await signIn(token))) return send(path, query, options);
  const { error } = await response.json().catch(() => ({}));
  const cause = sentence(error ?? `the server answered ${response.status}`);
  throw Object.assign(new Error(cause), { status: response.status });
}

function signIn(refused) {
  asking ??= ask({
    title: "Sign in",
    words: refused
      ? "That token does not open this page. It needs the server’s NEWKIND_TOKEN."
      : "This server needs its token. Whoever started it set it as NEWKIND_TOKEN.",
    field: { label: "Token", type: "password", pattern: " *[!-~]+ *" },
    action: "Sign in",
  }).then((token) => {
    asking = null;
    if (token) sessionStorage.setItem("token", token);
    return token;
  });
  return asking;
}
