// Every earlier run, each unfolding to its cards.

import { get } from "./api.js";
import { cardsOf, titleOf } from "./cards.js";
import { button, byId, draw, element, lines, say, stamp, text } from "./dom.js";
import { onRefresh, refresh } from "./state.js";
import { moreLike } from "./topics.js";

const unfolded = new Set();
let most = 20;

function entry(run) {
  const ontoggle = ({ target }) => {
    if (target.open === unfolded.has(run.id)) return;
    unfolded[target.open ? "add" : "delete"](run.id);
    refresh();
  };
  const adopted = run.adopted.length > 0 && element("span", { className: "badge" }, say("adopted", { count: run.adopted.length }));
  return element(
    "details",
    { key: `run ${run.id}`, className: "run", open: unfolded.has(run.id), ontoggle },
    element("summary", {}, element("span", {}, titleOf(run), adopted, element("small", {}, run.topics[0])), stamp(`#${run.id}`, run.date)),
    run.whole && cardsOf(run.whole, moreLike),
  );
}

onRefresh("runs", async () =>
  draw(byId("history"), await get("runs", { most, open: [...unfolded] }), ({ runs, more }) => [
    runs.length ? runs.map(entry) : lines("empty", text.no_history),
    more > 0 && button(say("earlier_runs", { count: more }), () => refresh((most *= 3)), { key: "earlier" }),
  ]),
);
