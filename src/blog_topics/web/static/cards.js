// A run's topics as cards. A topic is named by its title, so the one that was clicked is the one that is marked.

import { download, post } from "./api.js";
import { briefButtons } from "./briefs.js";
import { box, button, element, folded, lineForm, lines, link, list, named, say, text } from "./dom.js";
import { act, report } from "./state.js";

export const titleOf = (run) => run.direction || text.no_direction;

export const unpublishButton = (topic) =>
  link(text.unpublish, () => act(() => post("unpublish", topic).then(() => ({ text: say("unpublished", topic) }))), named(text.unpublish, topic));

/** Where a topic stands: adopted, then briefed, then published. */
export const standing = ({ mark, brief, published }) =>
  (published || mark === "adopted") && element("span", { className: "badge standing" }, text[published ? "is_published" : brief ? "is_briefed" : "is_adopted"]);

function actions(topic, card, moreLike) {
  const toggle = (label, mark) =>
    button(label, () => act(() => post("mark", { ...topic, mark: card.mark === mark ? "" : mark })), {
      ...named(label, topic),
      ariaPressed: String(card.mark === mark),
    });
  const saveReason = (why) => post("mark", { ...topic, mark: "rejected", why }).then(() => ({ text: text.saved }));
  // On leaving the box there is no redraw, which would take away the button that is being pressed.
  const reason = () => lineForm(named("why", topic).key, text.why, card.why, text.save, (why) => act(() => saveReason(why)), (why) => saveReason(why).catch(report));
  return [
    box(
      "actions",
      toggle(text.adopt, "adopted"),
      card.mark === "adopted" ? briefButtons(topic, card.brief) : toggle(text.reject, "rejected"),
      link(text.more_like, () => moreLike(topic), named(text.more_like, topic)),
    ),
    card.mark === "rejected" && reason(),
  ];
}

function publishedAs(topic, { brief, published }) {
  const as = published.as !== topic.title && lines("muted", say("published_as", published));
  return [as, box("actions", brief && briefButtons(topic, true), unpublishButton({ ...topic, run: published.run }))];
}

function cardOf(run, card, moreLike) {
  const topic = { run, title: card.title };
  const facts = card.lines.map(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]);
  const passages = card.passages.map((passage) => element("blockquote", {}, passage));
  return element(
    "li",
    {},
    lines("divider", card.divider),
    box(
      `card panel ${card.mark ?? ""}`,
      element("h3", {}, card.title, card.badge && element("span", { className: "badge" }, card.badge), standing(card)),
      facts.length > 0 && element("dl", {}, facts),
      list("outline", card.outline),
      card.published ? publishedAs(topic, card) : run && actions(topic, card, moreLike),
      passages.length > 0 && folded(`passages ${run} ${card.title}`, say("passages", { count: passages.length }), passages),
    ),
  );
}

function droppedRow(topic, why) {
  const keep = () => act(() => post("take-back", topic).then(() => ({ text: say("taken_back", topic) })));
  return [box("", topic.title, lines("muted", why)), topic.run && link(text.take_back, keep, named(text.take_back, topic))];
}

/** `moreLike` is given the topic that the blogger wants more of. */
export function cardsOf({ run, cards, notes, read, dropped, output }, moreLike) {
  const rows = dropped.map(({ title, why }) => droppedRow({ run, title }, why));
  return [
    element("ol", { className: "cards" }, cards.map((card) => cardOf(run, card, moreLike))),
    lines("muted", notes),
    lines("muted read", read.length > 0 && say("posts_read", { count: read.length, titles: read.map((title) => say("quoted", { title })).join(text.comma) })),
    rows.length > 0 && box("dropped", folded(`dropped ${run}`, say("dropped", { count: rows.length }), list("rows", rows))),
    output && link(text.download, () => download(output).catch(report), { key: `download ${run}` }),
  ];
}
