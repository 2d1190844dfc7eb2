// The first view: ask for topics, and see the latest run.

import { post } from "./api.js";
import { cardsOf, titleOf } from "./cards.js";
import { closeWindow, onReply, openWindow, refuseReply } from "./chat-window.js";
import { askConsent } from "./consent.js";
import { box, button, byId, draw, element, fill, folded, keep, lines, link, onSubmit, recall, say, stamp, text } from "./dom.js";
import { ended, onResume, perform } from "./jobs.js";
import { saveAnswers } from "./questions.js";
import { act, currentView, goTo, onRefresh, report, settled, state } from "./state.js";

let latest = null; // the last run that this tab made, which may have given no topics or not been saved
let isRunning = false;

const count = () => Number(byId("count").value);

/** The next run is to be like this topic. The blogger can add a wish in words before starting it. */
export async function moreLike(topic) {
  await goTo("topics");
  showLike(topic);
  byId("wish").focus();
}

function showLike(topic) {
  keep("like", topic);
  byId("like").hidden = !topic;
  byId("like-title").textContent = topic ? say("like", topic) : "";
  if (!topic) keep("wish", (byId("wish").value = ""));
}

/** Every way to a run comes through here, so each saves the answers first. `start` resolves to the run, if it made one. */
async function run(start, onError = showProblem) {
  if (isRunning) return;
  isRunning = true;
  fill(byId("problem"));
  let made;
  const work = async () => {
    await saveAnswers();
    if (!(made = await start())) return;
    latest = made;
    closeWindow("run");
    if (recall("likeUsed") === JSON.stringify([recall("like"), byId("wish").value])) showLike(null);
    dispatchEvent(new Event("newtopics"));
  };
  await act(() => work().finally(() => (isRunning = false)), onError);
  const isTyping = document.activeElement.matches(".questions input") && document.activeElement.value;
  if (!made || isTyping || currentView() !== "topics") return;
  byId("result").focus({ preventScroll: true });
  byId("result").scrollIntoView();
}

const getTopics = (change) =>
  run(async () => {
    await ended();
    await settled();
    const order = { direction: byId("direction").value, count: count(), way: byId("way").value, ...recall("like"), wish: byId("wish").value, ...change };
    keep("likeUsed", JSON.stringify([recall("like"), order.wish]));
    if (order.way === "window") return openWindow(order);
    await askConsent(order);
    return perform("run", order);
  });

function showProblem(error) {
  const { code, message } = error;
  if (["cancelled", "busy", "none_left"].includes(code)) return report(error);
  const retry = (label, change) => button(label, () => getTopics(change));
  const ofTheModel = error.wasTried && byId("way").value === "model" && [
    code === "content_filter" && retry(text.without_notes, { no_notes: true }),
    code === "prompt_too_long" && retry(text.with_short, { short: true }),
    button(text.model_settings, () => goTo("settings")),
    retry(text.try_window, { way: "window" }),
  ];
  fill(byId("problem"), box("error", lines("", message), ofTheModel && box("actions", ofTheModel)));
  if (currentView() === "topics") byId("problem").scrollIntoView({ block: "nearest" });
  else report(error);
}

function showRun({ shown, warnings, notices }) {
  if (!shown) return lines("empty", text.no_run);
  const useSpare = () => run(() => perform("more", { run: shown.run, count: count() }));
  return [
    box("heading", element("h2", {}, titleOf(shown)), stamp(shown.date)),
    lines("warning", warnings),
    cardsOf(shown, moreLike),
    shown.run && shown.spare > 0 && link(say("spare", { count: shown.spare }), useSpare, { key: "spare" }),
    notices && folded("notices", text.notices, lines("muted", [shown.usage, notices])),
  ];
}

let offered;

function showWays() {
  const usual = JSON.stringify([state.model, state.way]);
  if (offered === usual) return;
  offered = usual;
  const label = state.model ? say("way_model", state.model) : "";
  Object.assign(byId("way").options[0], { hidden: !state.model, disabled: !state.model, text: label });
  byId("connect").hidden = Boolean(state.model);
  // A model that was there when the choice was made does not overrule it. One that is new does.
  const chosen = recall("way");
  byId("way").value = state.model && chosen?.model === state.model.name ? chosen.way : (state.way ?? "window");
}

function chooseWay() {
  keep("way", { way: byId("way").value, model: state.model?.name });
  if (!state.model) act(() => post("way", { way: byId("way").value }));
}

onRefresh(null, () => {
  showWays();
  if (latest?.cards.length && latest.cards[0].title === state.run?.cards[0]?.title) latest.run = state.run.run; // saved since
  const shown = latest && !latest.run ? latest : state.run;
  const said = latest?.run === shown?.run ? latest : null;
  const warnings = said?.warnings.filter((warning) => !state.problems.some(({ message }) => message === warning));
  draw(byId("result"), { shown, warnings, notices: said?.notices }, showRun);
});

onSubmit(byId("generate"), getTopics);
onReply("run", (_, reply) => run(() => perform("answer", { reply }), refuseReply));
onResume("run", (running) => run(() => running));
addEventListener("newmodel", () => fill(byId("problem")));
byId("way").onchange = chooseWay;
byId("unlike").onclick = () => showLike(null);
for (const id of ["direction", "wish"]) {
  byId(id).value = recall(id) ?? "";
  byId(id).oninput = () => keep(id, byId(id).value);
}
showLike(recall("like"));
