// For someone who comes back: what they meant to write, and what they have published since.

import { get } from "./api.js";
import { box, byId, draw, element, link, say, text } from "./dom.js";
import { goTo, onRefresh, state } from "./state.js";

let news = null;

const line = (key, titles, offer) =>
  titles.length > 0 && box("heading", element("p", {}, say(key, { title: titles[0] }), titles.length > 1 && say("and_more", { count: titles.length - 1 })), offer);

function showNews({ queue = [], new_posts = [] }) {
  const parts = [line("news_to_write", queue.map(({ title }) => title), link(text.see_queue, () => goTo("writing"))), line("news_published", new_posts)];
  return parts.some(Boolean) && box("notes", parts);
}

// It is read on coming to this view, not after each click, so that the cards do not jump about.
addEventListener("hashchange", () => (news = null));
addEventListener("newtopics", () => (news = {}));
onRefresh("topics", async () => {
  news ??= state.run ? await get("queue") : {};
  draw(byId("news"), news, showNews);
});
