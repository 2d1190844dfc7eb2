// The picture of the blog: how much was written on each subject, and how long ago.

import { get } from "./api.js";
import { box, button, byId, draw, element, lines, postLine, say, scrolling, text } from "./dom.js";
import { goTo, onRefresh, refresh } from "./state.js";

const QUIET_DAYS = 180;

let chosen = "";
let pages = 1;

function age(days) {
  if (days === 0) return text.today;
  if (days < 60) return say("days", { count: days });
  return days < 730 ? say("months", { count: Math.round(days / 30.4) }) : say("years", { count: Math.round(days / 365) });
}

const moodOf = (days) => (days === null ? "undated" : days >= QUIET_DAYS ? "quiet" : "fresh");

function postsOf(name, posts) {
  const useAsDirection = async () => {
    byId("direction").value = name;
    await goTo("topics");
    byId("direction").focus();
  };
  return box(
    "subject-posts",
    scrolling(name, posts.map(postLine)),
    button(say("write_about", { name }), useAsDirection, { key: "direction" }),
  );
}

function row({ name, posts, days }, most) {
  const fill = element("i", { className: moodOf(days) });
  fill.style.setProperty("--share", posts / most);
  const toggle = () => {
    chosen = chosen === name ? "" : name;
    refresh();
  };
  const cells = [
    element("b", {}, name),
    element("span", { className: "bar" }, fill, String(posts)),
    element("span", { className: "muted" }, days !== null && age(days)),
  ];
  return button(cells, toggle, { key: `subject ${name}`, className: "subject", ariaExpanded: String(chosen === name) });
}

function showMore() {
  pages *= 3;
  refresh();
}

function showSubjects({ subjects, more, basis, posts }) {
  if (!subjects.length) return lines("muted", text.no_subjects);
  const moods = ["fresh", "quiet", "undated"].filter((mood) => subjects.some(({ days }) => moodOf(days) === mood));
  const headings = ["", text.posts, subjects.some(({ days }) => days !== null) && text.since];
  return [
    lines("muted", basis),
    box("legend muted", moods.map((mood) => element("span", {}, element("i", { className: mood }), text[mood]))),
    box("subject muted", headings.map((heading) => element("span", {}, heading))),
    subjects.map((subject) => [row(subject, subjects[0].posts), subject.name === chosen && postsOf(chosen, posts)]),
    more > 0 && button(say("more_subjects", { shown: subjects.length, total: subjects.length + more }), showMore, { key: "more", className: "link" }),
    lines("muted", text.subjects_hint),
  ];
}

onRefresh("blog", async () => draw(byId("subjects"), await get("subjects", { name: chosen, pages }), showSubjects));
