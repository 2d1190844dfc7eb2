// A run's topics as cards. A topic is named by its title, so the one that was clicked is the one that is marked.

import { addressOf, download, post, postFirst } from "./api.js";
import { openWindow } from "./chat-window.js";
import { box, button, byId, element, folded, lineForm, lines, list, say, text } from "./dom.js";
import { perform } from "./jobs.js";
import { act, report } from "./state.js";

export const unpublish = (topic) => act(() => post("unpublish", topic).then(() => ({ text: say("unpublished", topic) })));

/** `write` resolves to a brief that has been written. It is shown too, as a beginner may not be able to open the file. */
export async function downloadBrief(write) {
  const brief = await write;
  await download(brief.output);
  const shown = (line) => (line.startsWith("## ") ? element("h3", {}, line.slice(3)) : element("p", {}, line));
  byId("brief-text").replaceChildren(...brief.to_read.split("\n").filter(Boolean).map(shown));
  byId("brief").showModal();
  return { ...brief, text: say("brief_saved", { file: brief.output }) };
}

export function briefButtons(topic) {
  const plain = () => act(() => downloadBrief(post("brief", topic)));
  const develop = () =>
    byId("engine").value === "model" ? act(() => downloadBrief(perform("brief", { ...topic, develop: true }))) : openWindow({ ...topic, brief: true });
  return [button(text.develop, develop, named(text.develop, topic)), button(text.brief, plain, { ...named(text.brief, topic), className: "link" })];
}

const named = (label, { run, title }) => ({ key: `${label} ${run} ${title}`, ariaLabel: `${label}: ${title}` });

function publishedAs({ title, published }) {
  const topic = { run: published.run, title };
  const undo = button(text.unpublish, () => unpublish(topic), { ...named(text.unpublish, topic), className: "link" });
  return box("actions", element("span", { className: "done" }, say("published_as", { title: published.as })), undo);
}

function actions(topic, card, moreLike) {
  const toggle = (label, mark) =>
    button(label, () => act(() => post("mark", { ...topic, mark: card.mark === mark ? null : mark })), {
      ...named(label, topic),
      ariaPressed: String(card.mark === mark),
    });
  const saveReason = (why) => act(() => post("mark", { ...topic, mark: "rejected", why }).then(() => ({ text: text.saved })));
  // With no redraw, which would take away the button that is being pressed.
  const keepReason = (why) => postFirst("mark", { ...topic, mark: "rejected", why }).catch(report);
  return [
    box(
      "actions",
      toggle(text.adopt, "adopted"),
      toggle(text.reject, "rejected"),
      button(text.more_like, () => moreLike(topic), { ...named(text.more_like, topic), className: "link" }),
    ),
    card.mark === "adopted" && box("actions", briefButtons(topic)),
    card.mark === "rejected" && lineForm(named("why", topic).key, text.why, card.why, text.save, saveReason, keepReason),
  ];
}

function cardOf(run, card, moreLike) {
  const facts = card.lines.map(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]);
  const passages = card.passages.map((passage) => element("blockquote", {}, passage));
  return element(
    "li",
    {},
    lines("divider", card.divider),
    box(
      `card panel ${card.mark ?? ""}`,
      element("h3", {}, card.title, card.badge && element("span", { className: "badge" }, card.badge)),
      facts.length > 0 && element("dl", {}, facts),
      card.origin && element("blockquote", { className: "origin" }, element("small", {}, text.origin), card.origin),
      list("outline", card.outline),
      card.published ? publishedAs(card) : run && actions({ run, title: card.title }, card, moreLike),
      passages.length > 0 && folded(`passages ${run} ${card.title}`, say("passages", { count: passages.length }), passages),
    ),
  );
}

function droppedRow(topic, why) {
  const keep = () => post("take-back", topic).then(() => ({ text: say("taken_back", topic) }));
  const takeBack = button(text.take_back, () => act(keep), { ...named(text.take_back, topic), className: "link" });
  return [box("", topic.title, lines("muted", why)), topic.run && takeBack];
}

function downloadLink({ run, output }) {
  const onclick = (event) => {
    event.preventDefault();
    download(output).catch(report);
  };
  return element("a", { className: "link", key: `download ${run}`, href: addressOf(output), onclick }, text.download);
}

/** `moreLike` starts a run from one of the topics. */
export function cardsOf(run, moreLike) {
  const dropped = run.dropped.map(({ title, why }) => droppedRow({ run: run.run, title }, why));
  return [
    element("ol", { className: "cards" }, run.cards.map((card) => cardOf(run.run, card, moreLike))),
    lines("muted", run.notes),
    dropped.length > 0 && box("dropped", folded(`dropped ${run.run}`, say("dropped", { count: dropped.length }), list("rows", dropped))),
    run.output && downloadLink(run),
  ];
}

export const titleOf = (run) => run.direction || text.no_direction;
export const stampOf = (id, date) => element("span", { className: "muted" }, [id && `#${id}`, date].filter(Boolean).join(" · "));
