// With no key: copy the request into any chat window, and paste its reply back.
// The request is asked for anew at each use and never kept, so that a yes that was withdrawn counts at once.

import { post } from "./api.js";
import { byId, say, text } from "./dom.js";
import { act, goTo, onRefresh, state } from "./state.js";

/** The order that waits for a reply. It is kept for this tab, as the blogger leaves the page to have it answered. */
export const awaited = () => JSON.parse(sessionStorage.awaited ?? "null");

/** `order` is one for topics, or `{run, title, brief: true}`. */
export async function openWindow(order) {
  await goTo("topics");
  await act(async () => {
    const status = await copy(order);
    show(order);
    tell(status);
    byId("window").scrollIntoView({ block: "nearest" });
  });
}

export function closeWindow() {
  show(null);
  byId("reply").value = "";
}

function show(request) {
  sessionStorage.awaited = JSON.stringify(request);
  byId("window").hidden = !request;
  const isBrief = Boolean(request?.brief);
  byId("window-for").textContent = isBrief ? say("window_for_brief", request) : text.window_for_topics;
  byId("short-field").hidden = isBrief;
  forgetText();
}

function forgetText() {
  byId("request").open = false;
  byId("prompt").value = byId("copied").textContent = "";
}

const fetchText = async (order) => (await post("prompt", { ...order, short: byId("short").checked })).prompt;

async function copy(request) {
  const fetched = fetchText(request);
  // Given a promise, a browser still counts the copy as part of the click.
  const blob = fetched.then((prompt) => new Blob([prompt], { type: "text/plain" }));
  blob.catch(() => {});
  const write = async () => navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  const isCopied = write().then(() => true, () => false);
  return { prompt: await fetched, isCopied: await isCopied };
}

function tell({ prompt, isCopied }) {
  byId("copied").textContent = isCopied ? say("copied", { size: prompt.length.toLocaleString() }) : text.copy_by_hand;
  byId("prompt").value = prompt;
  if (isCopied) return byId("reply").focus({ preventScroll: true });
  byId("request").open = true;
  byId("prompt").focus();
  byId("prompt").select();
}

async function copyAgain() {
  forgetText();
  tell(await copy(awaited()));
}

byId("copy").onclick = () => act(copyAgain);
byId("short").onchange = () => act(() => Promise.all([post("way", { short: byId("short").checked }), copyAgain()]));
byId("request").querySelector("summary").onclick = () => {
  if (!byId("request").open) act(async () => void (byId("prompt").value = await fetchText(awaited())));
};
byId("reply").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("window").requestSubmit();
};
byId("close-window").onclick = () => {
  closeWindow();
  byId("direction").focus();
};

let isShort;
onRefresh(null, () => {
  if (isShort !== state.short) byId("short").checked = isShort = state.short;
});
addEventListener("hashchange", forgetText);
addEventListener("focus", forgetText);
show(awaited());
