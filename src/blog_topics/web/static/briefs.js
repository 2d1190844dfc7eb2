// A topic's brief: write it, have a model work it up, and read it as a document.

import { download } from "./api.js";
import { closeWindow, onReply, openWindow, refuseReply } from "./chat-window.js";
import { askConsent } from "./consent.js";
import { button, byId, fill, lines, link, named, text } from "./dom.js";
import { onResume, perform } from "./jobs.js";
import { saveAnswers } from "./questions.js";
import { act } from "./state.js";

async function show(written) {
  const { run, title, output, html, warnings } = await written;
  const warn = (messages) => fill(byId("brief-warnings"), lines("warning", messages));
  byId("brief-title").textContent = title;
  warn(warnings);
  byId("brief-text").innerHTML = html; // made by the program's Markdown renderer, which lets no markup through
  for (const anchor of byId("brief-text").querySelectorAll("a")) Object.assign(anchor, { target: "_blank", rel: "noreferrer" });
  byId("download-brief").onclick = () => download(output).catch((error) => warn(error.message));
  byId("develop-again").onclick = () => act(() => develop({ run, title }));
  byId("brief").showModal();
}

async function develop(topic) {
  await saveAnswers();
  const order = { ...topic, brief: true, way: byId("way").value };
  if (order.way !== "model") return openWindow(order);
  await askConsent(order);
  await show(perform("brief", { ...topic, develop: true }));
}

export function briefButtons(topic, hasBrief) {
  const open = () => act(() => show(perform("brief", topic)));
  if (hasBrief) return button(text.read_brief, open, named(text.read_brief, topic));
  return [button(text.develop, () => act(() => develop(topic)), named(text.develop, topic)), link(text.plain_brief, open, named(text.plain_brief, topic))];
}

onReply("brief", ({ run, title }, reply) => act(() => show(perform("brief", { run, title, reply })).then(() => closeWindow("brief")), refuseReply));
onResume("brief", (written) => act(() => show(written)));
