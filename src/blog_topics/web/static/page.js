// Where the page starts: it shows one view at a time, with any trouble in the files above it.

import "./bringing-in.js";
import "./check.js";
import "./history.js";
import "./settings.js";
import "./subjects.js";
import "./topics.js";
import "./welcome.js";
import "./writing.js";
import { post } from "./api.js";
import { box, button, byId, draw, lines, text } from "./dom.js";
import { act, currentView, onRefresh, refresh, state, toast } from "./state.js";

function showView() {
  const name = currentView();
  for (const view of document.querySelectorAll("[data-view]")) view.hidden = view.dataset.view !== name;
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  byId("language").hash = location.hash;
  refresh();
}

async function lookAgain() {
  await refresh();
  if (state.damage) toast(state.damage, "error");
  else toast(text.mended);
}

function showAlerts({ damage, warnings, hasLastGood }) {
  const recover = () => act(() => post("recover"));
  const choices = box("actions", button(text.mend, lookAgain, { key: "mend" }), button(hasLastGood ? text.recover : text.start_empty, recover, { key: "recover" }));
  return [damage && box("error", lines("", damage), choices), lines("warning", warnings)];
}

onRefresh(null, () => {
  byId("queued").textContent = state.queued || "";
  draw(byId("alerts"), { damage: state.damage, warnings: state.warnings, hasLastGood: state.has_last_good }, showAlerts);
});

// A double click is one click: an offline run can be over before the second, and a mark would clear itself.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);
addEventListener("hashchange", showView);
addEventListener("focus", refresh); // the files may have been edited meanwhile
showView();
