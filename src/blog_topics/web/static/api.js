// Talking to the program. The token stays in the page's address, so it survives a reload.

import { text } from "./dom.js";

const token = new URLSearchParams(location.search).get("token");
const lang = document.documentElement.lang;
const BAD_MODEL = ["missing_setting", "misnamed_setting", "bad_env_line"];

/** Where the program's message is for someone at a terminal, the page has its own. */
export const wordsFor = ({ code, message }) => text[`error_${BAD_MODEL.includes(code) ? "bad_model" : code}`] ?? message;
export const failure = (error) => Object.assign(new Error(wordsFor(error)), { code: error.code });

async function send(path, query, { headers, ...options } = {}) {
  const address = `/api/${path}?${new URLSearchParams({ ...query, lang })}`;
  const response = await fetch(address, { ...options, headers: { ...headers, "X-Token": token } }).catch(() => null);
  if (!response?.ok) throw failure(response ? (await response.json()).error : { code: "stopped" });
  return response;
}

export const get = async (path, query) => (await send(path, query)).json();

let lastPost = Promise.resolve();

/** In turn, so that what was saved on leaving a box counts for the click that left it. */
export function post(path, body = {}) {
  const options = body instanceof FormData ? { body } : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  lastPost = lastPost.catch(() => {}).then(async () => (await send(path, {}, { method: "POST", ...options })).json());
  return lastPost;
}

export async function download(output) {
  const href = URL.createObjectURL(await (await send("download", { output })).blob());
  Object.assign(document.createElement("a"), { href, download: output.split("/").pop() }).click();
}
