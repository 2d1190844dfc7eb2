// For someone who comes back: what they meant to write, what they have published since, and what was asked.

import { get } from "./api.js";
import { box, button, byId, draw, element, say, text } from "./dom.js";
import { goTo, onRefresh, state } from "./state.js";

let news = null;
let runAtLoad;

const line = (sentence, all, offer) =>
  box("heading", element("p", {}, sentence, all.length > 1 && say("and_more", { count: all.length - 1 })), offer);

function showNews({ queue = [], published_since: published, questions }) {
  const to_write = queue.map(({ title }) => title);
  const link = (label, onclick) => button(label, onclick, { className: "link" });
  const answer = () => byId("questions").querySelector("input")?.focus();
  const parts = [
    to_write.length > 0 && line(say("news_to_write", { title: to_write[0] }), to_write, link(text.see_queue, () => goTo("writing"))),
    published?.length > 0 && line(say("news_published", { title: published[0] }), published),
    questions?.length > 0 && line(say("news_question", { question: questions[0] }), [], link(text.answer, answer)),
  ];
  return parts.some(Boolean) && box("notes", parts);
}

// It is read on coming to this view, not after each click, so that the cards do not jump about.
addEventListener("hashchange", () => (news = null));
onRefresh("topics", async () => {
  runAtLoad ??= state.jobs.run?.id ?? "";
  if (runAtLoad !== (state.jobs.run?.id ?? "")) news = {}; // they have moved on to new topics
  news ??= await get("queue").catch(() => ({})); // a file that cannot be read is reported above
  draw(byId("news"), { ...news, questions: news.queue && !state.is_new_blog ? state.questions : [] }, showNews);
});
