// With no key: copy the request into any chat window, and paste its reply back.
// The request is asked for anew at each use, so that consent that was withdrawn counts at once.

import { get, post } from "./api.js";
import { askConsent } from "./consent.js";
import { byId, fill, keep, lines, onPaste, onSubmit, recall, say, text } from "./dom.js";
import { act, currentView, onRefresh, state } from "./state.js";

const users = {};

/** `use` is given the order and the reply. `kind` is "run" or "brief". */
export const onReply = (kind, use) => (users[kind] = use);

/** `order` is for a run or, with `brief`, for a topic. It is kept, as the blogger leaves the page to have it answered. */
export async function openWindow(order) {
  await copy({ order: { ...order, way: "window" }, view: currentView() });
  byId("window").scrollIntoView({ block: "nearest" });
}

export function closeWindow(kind) {
  if (Boolean(recall("awaited")?.order.brief) !== (kind === "brief")) return;
  show(null);
  byId("reply").value = "";
}

/** The reply stays, selected, so that the next paste replaces it. */
export function refuseReply({ message }) {
  fill(byId("reply-problem"), lines("error", message));
  byId("reply").select();
  byId("reply-problem").scrollIntoView({ block: "nearest" });
}

function show(awaited, prompt = "", status = "", className = "") {
  keep("awaited", awaited);
  const home = document.querySelector(`[data-view=${awaited?.view ?? "topics"}] .window-home`);
  if (byId("window").parentNode !== home) home.append(byId("window"));
  byId("window").hidden = !awaited;
  byId("window-for").textContent = awaited?.order.brief ? say("window_for_brief", awaited.order) : text.window_for_topics;
  byId("prompt").value = prompt;
  byId("request").hidden = !prompt;
  Object.assign(byId("copied"), { textContent: status, className });
  fill(byId("reply-problem"));
}

async function copy(awaited) {
  const order = { ...awaited.order, short: byId("short").checked };
  await askConsent(order);
  const fetched = post("prompt", order);
  // Given a promise, a browser still counts the copy as part of the click.
  const blob = fetched.then(({ prompt }) => new Blob([prompt], { type: "text/plain" }));
  blob.catch(() => {});
  const write = async () => navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  const [isCopied, { prompt, sendable }] = await Promise.all([write().then(() => true, () => false), fetched]);
  const status = isCopied ? say("copied", { size: prompt.length.toLocaleString() }) : text.copy_by_hand;
  show({ ...awaited, sendable }, prompt, status, isCopied ? "good" : "warning");
  byId("request").open = !isCopied;
  byId(isCopied ? "reply" : "prompt").select();
}

function useReply() {
  const { order } = recall("awaited");
  fill(byId("reply-problem"));
  users[order.brief ? "brief" : "run"](order, byId("reply").value);
}

onSubmit(byId("window"), useReply);
onPaste(byId("reply"), useReply);
byId("copy").onclick = () => act(() => copy(recall("awaited")));
byId("short").onchange = () => act(() => post("short", { short: byId("short").checked }).then(() => copy(recall("awaited"))));
byId("close-window").onclick = () => show(null);

let isShort;
onRefresh(null, async () => {
  if (isShort !== state.short) byId("short").checked = isShort = state.short;
  if (!recall("awaited")) return;
  const [before, { sendable }] = [recall("awaited").sendable, await get("sendable")];
  if (before !== sendable && recall("awaited")?.sendable === before) show(recall("awaited"), "", text.copy_again, "warning");
});
show(recall("awaited"));
