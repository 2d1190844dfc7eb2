// "Have I written this?" A verdict is shown only while its title is the one in the box.

import { box, byId, draw, element, lines, onSubmit } from "./dom.js";
import { perform } from "./jobs.js";
import { act, onRefresh, state } from "./state.js";

let asked = null;
let titles;

function showVerdict({ result }) {
  if (!result) return null;
  const quotes = result.quotes.map((quote) => element("blockquote", {}, quote));
  const kind = result.repeat ? "warning" : result.has_posts ? "good" : "plain";
  return [box(kind, element("h3", {}, result.title), element("p", {}, result.text), quotes), lines("warning", result.warnings)];
}

const paint = () => draw(byId("verdict"), (asked === byId("title").value && state.jobs.check) || {}, showVerdict);

onSubmit(byId("check"), async () => {
  const title = byId("title").value;
  asked = null;
  paint();
  await act(async () => {
    await perform("verdict", { title, offline: byId("engine").value !== "model" });
    asked = title;
  });
  paint();
  if (asked === byId("title").value) byId("verdict").scrollIntoView({ block: "nearest" });
});
byId("title").oninput = paint;
onRefresh("blog", () => {
  if (state.titles !== titles) asked = null; // it was checked against other posts
  titles = state.titles;
  paint();
});
