// The to-write list, and the ideas and leads behind it.

import { get, post } from "./api.js";
import { briefButtons } from "./briefs.js";
import { standing, unpublishButton } from "./cards.js";
import { box, button, byId, draw, element, folded, lineForm, lines, link, list, named, onSubmit, postLine, say, scrolling, text } from "./dom.js";
import { act, onRefresh } from "./state.js";

const LEADS_UNFOLDED = 8;

const fold = (key, rows) => rows.length > 0 && folded(key, say(key, { count: rows.length }), scrolling(say(key, { count: rows.length }), rows));

function lookAlike(pair) {
  const answer = (label, same) => button(label, () => act(() => post("settle", { ...pair, same })));
  return box("notes", element("p", {}, say("look_alike", pair)), box("actions", answer(text.same, true), answer(text.not_same, false)));
}

function queued({ run, title, brief }, takesText) {
  const topic = { run, title };
  const article = element("textarea", { key: `article ${title}`, ariaLabel: text.post_text, placeholder: text.article_hint, rows: 3 });
  const publish = (as) => act(async () => ({ ...(await post("publish", { ...topic, as, text: article.value })), text: say("published_as", { as }) }));
  return box(
    "panel queued",
    element("h3", {}, title, standing({ mark: "adopted", brief })),
    box("actions", briefButtons(topic, brief), link(text.unqueue, () => act(() => post("mark", { ...topic, mark: "" })), named(text.unqueue, topic))),
    folded(`publish ${title}`, text.written, takesText && article, lines("muted", text.final_title), lineForm(`final ${title}`, text.final_title, title, text.publish, publish)),
  );
}

const showQueue = ({ queue, takes_text, look_alikes, published }) => [
  look_alikes.slice(0, 1).map(lookAlike),
  queue.length ? queue.map((topic) => queued(topic, takes_text)) : lines("empty", text.no_queue),
  fold("published_topics", published.map(({ run, title, as }) => [element("span", {}, as), unpublishButton({ run, title })])),
];

function leadRow(lead, dismissed) {
  const label = dismissed ? text.dismiss : text.put_back;
  return [
    lead.badge && element("span", { className: "badge" }, lead.badge),
    box("", lead.title, lines("muted", lead.origin)),
    link(label, () => act(() => post("dismiss", { id: lead.id, dismissed })), named(label, lead)),
  ];
}

function showLeads({ leads, dismissed }) {
  const rows = leads.map((lead) => leadRow(lead, true));
  return [
    rows.length ? box("panel", list("rows", rows.slice(0, LEADS_UNFOLDED)), fold("more", rows.slice(LEADS_UNFOLDED))) : lines("empty", text.no_leads),
    fold("dismissed", dismissed.map((lead) => leadRow(lead, false))),
  ];
}

onRefresh("writing", async () => {
  draw(byId("queue"), await get("queue"), showQueue);
  const { lately, ...leads } = await get("leads");
  draw(byId("notes"), lately, () => fold("notes", lately.map((note) => postLine({ title: note.text, date: note.date }))));
  draw(byId("leads"), leads, showLeads);
});

async function jot(route, input) {
  const typed = input.value;
  const answer = await post(route, { text: typed });
  if (input.value === typed) input.value = ""; // unless the next one is being typed
  return { text: text.saved, ...answer };
}

onSubmit(byId("jot"), () => act(() => jot("ideas", byId("idea"))));
onSubmit(byId("lately"), () => act(() => jot("lately", byId("note"))));
