// The first view: ask for topics, and see the latest run.

import { post } from "./api.js";
import { cardsOf, downloadBrief, stampOf, titleOf } from "./cards.js";
import { awaited, closeWindow, openWindow } from "./chat-window.js";
import { ask, box, button, byId, draw, element, folded, lines, onSubmit, say, text } from "./dom.js";
import { ended, perform } from "./jobs.js";
import { drawQuestions } from "./questions.js";
import { connectThen } from "./settings.js";
import { act, goTo, onRefresh, refresh, report, settled, state } from "./state.js";

let refusal = null; // why the last run did not even start
let hasMovedOn = false; // since the run began, so that its end must not take the focus
let isAskingFirst = false;

const typedOrder = () => ({ direction: byId("direction").value });
const count = () => Number(byId("count").value);

/** `order` is `{direction}`, or `{run, title}` for more like a topic. */
export async function getTopics(order, way) {
  await goTo("topics");
  if (state.jobs.import?.state === "running") await ended();
  await settled();
  if (state.stage === "empty" && state.is_new_blog && !isAskingFirst) return askFirst();
  way ??= await chosenWay().catch(report);
  const whole = { count: count(), ...order };
  if (way === "connect") await connectThen(() => getTopics(order, "model"));
  else if (way === "window") await openWindow(whole);
  else if (way) await run("run", { ...whole, offline: way === "offline" });
}

/** Someone with no posts is asked about themselves before their first run. */
export async function askFirst() {
  isAskingFirst = true;
  await goTo("topics");
  await refresh();
  byId("bring").open = false;
  (byId("questions").querySelector("input") ?? byId("direction")).focus();
  byId("questions").scrollIntoView({ block: "nearest" });
}

/** With no model this is asked once, but never of someone who is only trying the sample. */
async function chosenWay() {
  if (state.model || state.way || state.stage === "sample") return byId("engine").value;
  const way = await ask(byId("ways"));
  if (way !== "connect") await post("way", { way });
  return way;
}

/** The candidates that a run did not need come first, as they cost nothing. */
async function another({ run: id, unused, direction }) {
  if (unused) await run("more", { run: id, count: count() });
  if (!unused || state.jobs.run?.error?.code === "none_left") await getTopics({ direction });
}

async function run(route, body) {
  let isDone = false;
  refusal = null;
  hasMovedOn = false;
  const work = async () => {
    const wasOpen = Boolean(awaited()); // the cards may show first, and a quick click open it for the next run
    await perform(route, body);
    isDone = true;
    if (wasOpen) closeWindow();
  };
  await act(work, (error) => {
    if (error.isOfAJob) return; // drawn from the state, so that it outlasts a reload
    if (["busy", "cancelled"].includes(error.code)) report(error);
    else refusal = { message: error.message };
  });
  if (hasMovedOn) return;
  if (!isDone) return byId("problem").scrollIntoView({ block: "nearest" });
  byId("result").focus({ preventScroll: true });
  const { top } = byId("result").getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.7) byId("result").scrollIntoView();
}

function useReply() {
  const reply = byId("reply").value;
  if (!awaited().brief) return run("answer", { reply });
  act(async () => {
    const brief = await downloadBrief(perform("answer", { reply, brief: true }));
    closeWindow();
    return brief;
  });
}

let offered;

function showEngines() {
  const usual = state.model ? "model" : (state.way ?? (state.stage === "sample" ? "offline" : "window"));
  if (offered === `${state.model} ${usual}`) return;
  offered = `${state.model} ${usual}`;
  const option = byId("engine").querySelector("[value=model]");
  Object.assign(option, { hidden: !state.model, disabled: !state.model, text: say("engine_model", state) });
  byId("connect").hidden = Boolean(state.model);
  // A model that was there when the choice was made does not overrule it. One that is new does.
  const chosen = JSON.parse(sessionStorage.engine ?? "{}");
  byId("engine").value = state.model && chosen.model === state.model ? chosen.engine : usual;
}

function chooseEngine() {
  const engine = byId("engine").value;
  sessionStorage.engine = JSON.stringify({ engine, model: state.model });
  if (state.model) return;
  state.way = engine;
  act(() => post("way", { way: engine }));
}

function showProblem({ error, asked }) {
  if (!error) return null;
  if (error.code === "cancelled") return lines("notes", text.run_cancelled);
  const retry = (label, change) => button(label, () => getTopics({ ...asked, ...change }, "model"));
  return [
    lines(error.code === "none_left" ? "notes" : "error", error.message),
    error.code === "content_filter" && !asked.no_notes && retry(text.without_notes, { no_notes: true }),
    error.code === "prompt_too_long" && !asked.short && retry(text.with_short, { short: true }),
  ];
}

function showRun({ shown, said, isEarlier }) {
  if (!shown) return lines("empty", text.no_run);
  const throughAWindow = () => getTopics({ direction: shown.direction }, "window");
  return box(
    isEarlier ? "earlier" : "",
    box("heading", isEarlier && element("b", { className: "badge" }, text.earlier), element("h2", {}, titleOf(shown)), stampOf(shown.run, shown.date)),
    lines("warning", said?.warnings),
    cardsOf(shown, getTopics),
    said && folded("notices", text.notices, lines("muted", said.notices)),
    box(
      "actions",
      shown.cards.length > 0 && button(text.another, () => another(shown), { key: "another" }),
      shown.is_offline && button(text.try_window, throughAWindow, { key: "window" }),
    ),
  );
}

let toldOf;

/** A failure is also told at the foot of the window, where its own place is out of sight. */
function tellOfFailure(job) {
  if (job?.state !== "failed" || toldOf === job.id || job.error.code === "none_left") return;
  toldOf = job.id;
  const { top, bottom, height } = byId("problem").getBoundingClientRect();
  const willBeScrolledTo = height && !hasMovedOn;
  if (!willBeScrolledTo && (!height || top < 0 || bottom > innerHeight)) report(job.error);
}

onRefresh(null, () => {
  const job = state.jobs.run;
  const result = job?.state === "done" ? job.result : null;
  // Topics that could not be saved are in no history, and are still shown.
  const shown = result && !result.run ? result : state.run;
  const warnings = result?.warnings.filter((warning) => !state.warnings.includes(warning));
  const said = result && result.run === shown?.run ? { warnings, notices: result.notices } : null;
  const error = refusal ?? job?.error;
  const isFirst = !shown && isAskingFirst;
  showEngines();
  draw(byId("problem"), { error, asked: job?.asked }, showProblem);
  draw(byId("result"), { shown, said, isEarlier: Boolean(error) || job?.state === "running" }, showRun);
  byId("result").hidden = isFirst;
  const again = () => getTopics(isFirst ? typedOrder() : { direction: state.run?.direction ?? "" });
  drawQuestions(shown || isFirst || !state.is_new_blog ? state.questions : [], isFirst, again);
  tellOfFailure(job);
});

onSubmit(byId("generate"), () => getTopics(typedOrder()));
onSubmit(byId("window"), useReply);
byId("engine").onchange = chooseEngine;
byId("connect").onclick = () => connectThen(() => goTo("topics"));
addEventListener("wheel", () => (hasMovedOn = true), { passive: true });
for (const type of ["keydown", "input", "pointerdown"]) {
  // The second half of a double click, or an answer to the page's own question, is not moving on.
  addEventListener(type, (event) => (hasMovedOn ||= !event.target.closest("#generate button, dialog")), true);
}
