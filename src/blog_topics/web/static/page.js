// Where the page starts: it shows one view at a time, with any trouble in the files above it.

import "./bringing-in.js";
import "./check.js";
import "./history.js";
import "./posts.js";
import "./settings.js";
import "./subjects.js";
import "./topics.js";
import "./welcome.js";
import "./writing.js";
import { post, wordsFor } from "./api.js";
import { box, button, byId, draw, lines, text } from "./dom.js";
import { resume } from "./jobs.js";
import { act, currentView, goTo, onRefresh, refresh, state, toast } from "./state.js";

function showView() {
  const name = currentView();
  for (const view of document.querySelectorAll("[data-view]")) view.hidden = view.dataset.view !== name;
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  byId("language").hash = location.hash;
  return refresh();
}

async function lookAgain() {
  await refresh();
  if (state.damage) toast(state.damage, "error");
  else toast(text.mended);
}

function showAlerts({ damage, problems, model_is_broken }) {
  const choices = box("actions", button(text.mend, lookAgain, { key: "mend" }), button(text.recover, () => act(() => post("recover")), { key: "recover" }));
  return [
    damage && box("error", lines("", damage), choices),
    lines("warning", problems.map(wordsFor)),
    model_is_broken && box("warning heading", lines("", text.error_bad_model), button(text.model_settings, () => goTo("settings"))),
  ];
}

onRefresh(null, () => {
  const { queued, damage, problems, model_is_broken } = state;
  byId("queued").textContent = queued || "";
  draw(byId("alerts"), { damage, problems, model_is_broken }, showAlerts);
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
showView().then(resume);
