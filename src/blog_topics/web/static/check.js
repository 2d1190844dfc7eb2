// "Have I written this?" A verdict is shown only while its title is the one in the box.

import { box, byId, element, fill, lines, onSubmit } from "./dom.js";
import { onResume, perform } from "./jobs.js";
import { act } from "./state.js";

const STYLES = { written: "error", possibly: "warning", new: "good", unknown: "plain" };
const clear = () => fill(byId("verdict"));

async function check() {
  const title = byId("title").value;
  clear();
  const { answer, verdict, quotes, warnings } = await perform("check", { title, way: byId("way").value });
  const passages = quotes.map((quote) => element("blockquote", {}, quote));
  if (byId("title").value === title) fill(byId("verdict"), box(STYLES[answer], element("h3", {}, verdict), passages), lines("warning", warnings));
}

onSubmit(byId("check"), () => act(check));
onResume("check", (running) => running.catch(() => {})); // its title has left the box
byId("title").oninput = clear;
addEventListener("hashchange", clear); // the posts may change meanwhile
