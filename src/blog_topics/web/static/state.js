// The page remembers nothing of the blog: after each action it asks how things stand, and draws that.

import { get } from "./api.js";
import { box, byId, element, fill, link, text } from "./dom.js";

const TOAST_MS = 8000;
const PATIENCE_MS = 700;

export const state = {};

const painters = [];
let lastRefresh = Promise.resolve();
let toastTimer;

export function currentView() {
  const views = [...document.querySelectorAll("[data-view]")].map((view) => view.dataset.view);
  return views.find((name) => `#${name}` === location.hash) ?? views[0];
}

/** Resolves once the view is shown, so that something in it can take the focus. */
export async function goTo(view) {
  if (currentView() === view) return;
  location.hash = view;
  await new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
}

/** Have `paint` called at each refresh while `view` is shown, or with null always. */
export const onRefresh = (view, paint) => painters.push({ view, paint });

/** In turn, so that an old answer is never drawn over a newer one. */
export function refresh() {
  lastRefresh = lastRefresh
    .then(async () => {
      Object.assign(state, await get("state"));
      await Promise.all(painters.filter(({ view }) => !view || view === currentView()).map(({ paint }) => paint()));
    })
    .catch((error) => state.problems?.some(({ code }) => code && code === error.code) || report(error));
  return lastRefresh;
}

/** Resolves when no refresh is under way, so that `state` can be acted on. */
export const settled = () => lastRefresh;

export function toast(message, className = "") {
  const close = () => fill(byId("toast"));
  fill(byId("toast"), box(className, element("p", {}, message), link(text.close, close)));
  clearTimeout(toastTimer);
  if (!className) toastTimer = setTimeout(close, TOAST_MS);
}

export const report = (error) => toast(error.message, error.code === "cancelled" ? "" : "error");

/** Do something, say what came of it, and draw the result. */
export async function act(action, onError = report) {
  fill(byId("toast"));
  const slow = setTimeout(() => (byId("waiting").hidden = false), PATIENCE_MS);
  try {
    const result = await action();
    const warnings = result?.warnings?.filter((warning) => !state.problems.some(({ message }) => message === warning));
    if (warnings?.length) toast([result.text, ...warnings].join(" "), "warning");
    else if (result?.text) toast(result.text);
  } catch (error) {
    onError(error);
  }
  await refresh();
  clearTimeout(slow);
  byId("waiting").hidden = true;
}
