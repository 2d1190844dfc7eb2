// The to-write list, and the ideas and leads behind it.

import { get, post } from "./api.js";
import { briefButtons, stampOf, unpublish } from "./cards.js";
import { box, button, byId, draw, element, folded, lineForm, lines, list, onSubmit, postLine, say, scrolling, text } from "./dom.js";
import { act, onRefresh } from "./state.js";

const LEADS_UNFOLDED = 8;

function lookAlike({ question, ...pair }) {
  const answer = (label, same) => button(label, () => act(() => post("settle", { ...pair, same })));
  return box("notes", element("p", {}, question), box("actions", answer(text.same, true), answer(text.not_same, false)));
}

function queued({ run, title, date, number }) {
  const topic = { run, title };
  const undo = button(text.undo, () => unpublish(topic), { className: "link" });
  const publish = (final) => act(async () => ({ ...(await post("publish", { ...topic, published_as: final })), offer: number && undo }));
  const unmark = () => act(() => post("mark", { ...topic, mark: null }));
  return box(
    "panel queued",
    box("heading", element("h3", {}, title), stampOf(run, date)),
    number &&
      box(
        "actions",
        briefButtons(topic),
        button(text.unqueue, unmark, { key: `unmark ${title}`, className: "link" }),
      ),
    folded(`publish ${title}`, text.published, lines("muted", text.final_title), lineForm(`final ${title}`, text.final_title, title, text.publish, publish)),
  );
}

function leadRow({ id, badge, origin, text: title }) {
  const dismiss = () => act(() => post("dismiss", { id }).then(() => ({ text: say("dismissed", { title }) })));
  return [
    element("span", { className: "badge" }, badge),
    box("", title, lines("muted", origin)),
    button(text.dismiss, dismiss, { key: `dismiss ${id}`, className: "link", ariaLabel: `${text.dismiss}: ${title}` }),
  ];
}

function showLeads(leads) {
  const items = leads.map(leadRow);
  const rest = items.slice(LEADS_UNFOLDED);
  if (!items.length) return lines("empty", text.no_leads);
  return box(
    "panel",
    list("rows leads", items.slice(0, LEADS_UNFOLDED)),
    rest.length > 0 && folded("leads", say("more", { count: rest.length }), list("rows leads", rest)),
  );
}

function showNotes(notes) {
  const rows = notes.map((note) => postLine({ title: note.text, date: note.date }));
  return rows.length > 0 && folded("notes", say("notes", { count: rows.length }), scrolling(text.lately, rows));
}

onRefresh("writing", async () => {
  draw(byId("queue"), await get("queue"), ({ queue, look_alikes }) => [
    look_alikes.slice(0, 1).map(lookAlike),
    queue.length ? queue.map(queued) : lines("empty", text.no_queue),
  ]);
  const { leads, lately } = await get("leads");
  draw(byId("notes"), lately, showNotes);
  draw(byId("leads"), leads, showLeads);
});

async function jot(route, input) {
  const typed = input.value;
  const jotted = await post(route, { text: typed });
  if (input.value === typed) input.value = ""; // unless the next one is being typed
  return { text: text.saved, ...jotted };
}

onSubmit(byId("jot"), () => act(() => jot("ideas", byId("idea"))));
onSubmit(byId("lately"), () => act(() => jot("lately", byId("note"))));
