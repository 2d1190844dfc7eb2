// What the editor asks: beside the direction, and under a run. An answer is kept from its first letter until it is saved.

import { post } from "./api.js";
import { box, button, byId, draw, element, keep, lines, recall, text } from "./dom.js";
import { act, onRefresh, state } from "./state.js";

const typed = () => recall("answers") ?? {};
const inputs = () => [...document.querySelectorAll(".questions input")];

export async function saveAnswers() {
  for (const [question, answer] of Object.entries(typed())) {
    if (answer.trim()) await post("lately", { question, text: answer });
    if (typed()[question] !== answer) continue; // they have typed on
    keep("answers", { ...typed(), [question]: undefined });
    for (const input of inputs()) if (input.name === question) input.value = "";
  }
}

function field(question) {
  const input = element("input", { key: question, name: question, value: typed()[question] ?? "", maxLength: 2000, placeholder: text.answer_hint, autocomplete: "off" });
  input.oninput = () => keep("answers", { ...typed(), [question]: input.value });
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    // Enter goes on to the next question, and after the last it gets topics.
    const next = input.parentNode.nextElementSibling?.querySelector("input");
    if (next) next.focus();
    else byId("generate").requestSubmit();
  };
  return element("label", {}, question, input);
}

onRefresh("topics", () => {
  const opening = state.stage === "sample" ? [] : state.stage === "empty" && !state.run && state.questions.length ? state.questions : state.opening;
  const unsaved = Object.keys(typed()).filter((question) => typed()[question]);
  const others = [...new Set([...state.questions, ...unsaved])].filter((question) => !opening.includes(question));
  const save = button(text.jot, () => act(() => saveAnswers().then(() => ({ text: text.saved }))));
  draw(byId("opening"), opening, () => opening.map(field));
  draw(byId("questions"), others, () => others.length > 0 && box("panel", element("h3", {}, text.questions), others.map(field), lines("muted", text.questions_help), save));
});
