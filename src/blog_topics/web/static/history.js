// Every earlier run, each unfolding to its cards as they were.

import { get } from "./api.js";
import { cardsOf, stampOf, titleOf } from "./cards.js";
import { button, byId, draw, element, lines, say, text } from "./dom.js";
import { onRefresh, refresh } from "./state.js";
import { getTopics } from "./topics.js";

const unfolded = new Set();
let pages = 1;

function entry(run, whole) {
  const ontoggle = ({ target }) => {
    if (target.open === unfolded.has(run.id)) return;
    if (target.open) unfolded.add(run.id);
    else unfolded.delete(run.id);
    refresh();
  };
  const adopted = run.adopted.length > 0 && element("span", { className: "badge" }, say("adopted", { count: run.adopted.length }));
  return element(
    "details",
    { key: `run ${run.id}`, className: "run", open: unfolded.has(run.id), ontoggle },
    element("summary", {}, element("span", {}, titleOf(run), adopted, element("small", {}, run.topics[0])), stampOf(run.id, run.date)),
    whole && cardsOf(whole, getTopics),
  );
}

function showEarlier() {
  pages *= 3;
  refresh();
}

onRefresh("runs", async () => {
  const { runs, more } = await get("runs", { pages });
  const wholes = await Promise.all(runs.map(({ id }) => unfolded.has(id) && get(`runs/${id}`)));
  draw(byId("history"), { runs, more, wholes }, () => [
    runs.length ? runs.map((run, place) => entry(run, wholes[place])) : lines("empty", text.no_history),
    more > 0 && button(say("earlier_runs", { count: more }), showEarlier, { key: "earlier" }),
  ]);
});
