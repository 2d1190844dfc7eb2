// What the editor asks: after a run, and of someone with no posts before their first.

import { post } from "./api.js";
import { box, button, byId, draw, element, lines, onSubmit, text } from "./dom.js";
import { act } from "./state.js";

async function saveAnswers() {
  for (const input of byId("questions").querySelectorAll("input")) {
    if (input.value.trim()) await post("lately", { question: input.name, text: input.value });
  }
}

function questionField(question) {
  const input = element("input", { key: question, name: question, maxLength: 500, autocomplete: "off" });
  return element("label", {}, question, input);
}

/** `getTopics` is called once the answers are saved. */
export function drawQuestions(questions, isFirst, getTopics) {
  const saveOnly = () => act(() => saveAnswers().then(() => ({ text: text.saved })));
  const saveAndRun = async () => {
    let isSaved = false;
    await act(() => saveAnswers().then(() => (isSaved = true)));
    if (isSaved) getTopics();
  };
  const form = () =>
    element(
      "form",
      { className: "panel" },
      element("h3", {}, isFirst ? text.first_questions : text.questions),
      questions.map(questionField),
      lines("muted", text.questions_help),
      box(
        "actions",
        element("button", { key: "run", className: "primary" }, isFirst ? text.first_topics : text.run_again),
        !isFirst && button(text.save_only, saveOnly, { key: "save", className: "link" }),
      ),
    );
  draw(byId("questions"), { questions, isFirst }, () => questions.length > 0 && onSubmit(form(), saveAndRun));
}

// Enter goes on to the next question, and only after the last does it start a run.
byId("questions").onkeydown = (event) => {
  const inputs = [...byId("questions").querySelectorAll("input")];
  const next = inputs.includes(event.target) && inputs[inputs.indexOf(event.target) + 1];
  if (event.key !== "Enter" || event.isComposing || !next) return;
  event.preventDefault();
  next.focus();
};
