// Talking to the program. The token stays in the page's address, so it survives a reload.

import { ask, byId, folded, say, scrolling, text } from "./dom.js";

const token = new URLSearchParams(location.search).get("token");
const lang = document.documentElement.lang;

function stopped() {
  throw new Error(text.stopped);
}

async function send(path, query, { headers, ...options } = {}) {
  const address = `/api/${path}?${new URLSearchParams({ ...query, lang })}`;
  const response = await fetch(address, { ...options, headers: { ...headers, "X-Token": token } }).catch(stopped);
  const result = await response.json();
  if (!response.ok) throw Object.assign(new Error(result.error.message), result.error);
  return result;
}

const posting = (type, body) => ({ method: "POST", headers: { "Content-Type": type }, body });

export const get = (path, query) => send(path, query);
export const upload = (path, query, file) => send(path, query, posting("application/octet-stream", file));

let saving = Promise.resolve();

/** Save something that the next step must heed. Whatever is posted next waits for it. */
export const postFirst = (path, body) => (saving = post(path, body));

/** Where the program first needs a yes or a no about the text of posts, this asks and tries again. */
export async function post(path, body = {}) {
  await saving.catch(() => {});
  try {
    return await send(path, {}, posting("application/json", JSON.stringify({ ...body, asks: true })));
  } catch (error) {
    if (error.code !== "consent_needed") throw error;
    byId("question").textContent = error.message;
    byId("would-read").replaceChildren(...listsOf(await get("reading")));
    await post("share", { whom: error.whom, text: (await ask(byId("consent"))) === "text" });
    return post(path, body);
  }
}

/** The posts whose text a yes would send, and those that stay at home whatever the answer. */
export function listsOf(reading) {
  return ["read", "withheld"]
    .filter((name) => reading[name].length)
    .map((name) => folded(name, say(`list_${name}`, { count: reading[name].length }), scrolling(name, reading[name])));
}

export const addressOf = (output) => `/outputs/${encodeURIComponent(nameOf(output))}?${new URLSearchParams({ token, lang })}`;
const nameOf = (output) => output.replace(/^outputs\//, "");

/** A plain link would fail without a word where the file has been deleted. */
export async function download(output) {
  const response = await fetch(addressOf(output), { method: "HEAD" }).catch(stopped);
  if (!response.ok) throw new Error(say("file_gone", { file: output }));
  Object.assign(document.createElement("a"), { href: addressOf(output), download: nameOf(output) }).click();
}
