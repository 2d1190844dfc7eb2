// The picture of the blog: how much was written on each subject, how long ago, and how much it was read.

import { get } from "./api.js";
import { box, button, byId, draw, element, keep, lines, link, postLine, say, scrolling, text } from "./dom.js";
import { goTo, onRefresh, refresh } from "./state.js";

const QUIET_DAYS = 180;

const shown = { name: "", most: 12 };
const show = (change) => refresh(Object.assign(shown, change));

function age(days) {
  if (days === 0) return text.today;
  if (days < 60) return say("days", { count: days });
  return days < 730 ? say("months", { count: Math.round(days / 30.4) }) : say("years", { count: Math.round(days / 365) });
}

const moodOf = (days) => (days === null ? "undated" : days >= QUIET_DAYS ? "quiet" : "fresh");

function postsOf(name, posts) {
  const useAsDirection = async () => {
    keep("direction", (byId("direction").value = name));
    await goTo("topics");
    byId("direction").focus();
  };
  return box("subject-posts", scrolling(name, posts.map(postLine)), button(say("write_about", { name }), useAsDirection, { key: "direction" }));
}

function row({ name, posts, days, reads }, most, hasReads) {
  const bar = element("i", { className: moodOf(days) });
  bar.style.setProperty("--share", posts / most);
  const cells = [
    element("b", {}, name),
    element("span", { className: "bar" }, bar, String(posts)),
    hasReads && element("span", { className: "muted" }, reads?.toLocaleString()),
    element("span", { className: "muted" }, days !== null && age(days)),
  ];
  const isOpen = shown.name === name;
  return button(cells, () => show({ name: isOpen ? "" : name }), { key: `subject ${name}`, className: "subject", ariaExpanded: String(isOpen) });
}

function showSubjects({ subjects, more, basis, posts }) {
  if (!subjects.length) return lines("muted", text.no_subjects);
  const moods = ["fresh", "quiet", "undated"].filter((mood) => subjects.some(({ days }) => moodOf(days) === mood));
  const hasReads = subjects.some(({ reads }) => reads !== null);
  const headings = ["", text.posts, ...(hasReads ? [text.usual_reads] : []), subjects.some(({ days }) => days !== null) && text.since];
  return box(
    hasReads ? "with-reads" : "",
    box("legend muted", moods.map((mood) => element("span", {}, element("i", { className: mood }), text[mood]))),
    box("subject muted", headings.map((heading) => element("span", {}, heading))),
    subjects.map((subject) => [row(subject, subjects[0].posts, hasReads), subject.name === shown.name && postsOf(subject.name, posts)]),
    more > 0 && link(say("more", { count: more }), () => show({ most: shown.most * 3 }), { key: "more" }),
    lines("muted", text[`by_${basis}`]),
  );
}

onRefresh("blog", async () => draw(byId("subjects"), await get("subjects", shown), showSubjects));
