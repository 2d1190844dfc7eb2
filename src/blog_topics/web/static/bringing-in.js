// "Where is your blog?": files, a folder, an address or something pasted. A newcomer finds it on the first view.

import { failure, get, post } from "./api.js";
import { box, button, byId, element, fill, lines, onPaste, onSubmit, say, text } from "./dom.js";
import { onResume, perform } from "./jobs.js";
import { showPreview } from "./preview.js";
import { act, currentView, onRefresh, state } from "./state.js";

const NO_POSTS = /(^|\/)(\.|~\$|node_modules\/)|_files\/|\.(png|jpe?g|gif|webp|heic|svg|mp[34]|mov)$/i;

let isBringing = false; // so the panel stays on the first view, for the next article
let isPasting = false;

const how = (title_column = "") => ({ encoding: byId("encoding").value.trim(), title_column });

function tell(...parts) {
  fill(byId("brought"), parts);
  byId("brought").scrollIntoView({ block: "nearest" });
}

/** `step` resolves to a preview, to what was added, or to columns, one of which it can be given. */
function bringIn(step, column) {
  isBringing ||= currentView() === "topics";
  byId("bring").open = true;
  tell(lines("muted", text.reading));
  const attempt = async () => {
    const { preview, columns, added, texts, linked, warnings } = await step(column);
    const choices = columns?.map((name) => button(name, () => bringIn(step, name)));
    const done = linked >= 0 ? say("linked", { count: linked }) : added >= 0 && say(texts ? "added_with_text" : "added", { count: added, texts });
    tell(choices && [element("h3", {}, text.title_column), box("actions", choices)], lines("warning", warnings));
    showPreview(preview, bringIn);
    if (done) finish();
    return { text: done };
  };
  return act(attempt, ({ code, message }) => {
    if (["undecodable", "nothing_to_link"].includes(code)) byId("encoding-field").hidden = false;
    if (["site_dropped", "zipped_posts"].includes(code)) byId("where").focus();
    if (code === "preview_gone") showPreview(null);
    tell(lines(code === "cancelled" ? "muted" : "error", message));
  });
}

function finish() {
  byId("pasted").value = byId("where").value = "";
  byId("bring").open = isPasting;
  byId(isPasting ? "pasted" : "direction").focus();
}

/** `found` resolves to pairs of a file and its name. */
function upload(found) {
  isPasting = false;
  bringIn(async (column) => {
    const all = await found;
    const files = all.length > 1 ? all.filter(([, name]) => !NO_POSTS.test(name)) : all;
    if (!files.length) throw failure({ code: "no_files" });
    if (files.reduce((size, [file]) => size + file.size, 0) > byId("bring").dataset.limit) throw failure({ code: "too_many_files" });
    const form = new FormData();
    for (const [name, value] of Object.entries(how(column))) form.append(name, value);
    for (const [file, name] of files) form.append("files", file, name);
    return perform("upload", form);
  });
}

/** Everything in a file or folder that was dropped. */
async function filesIn(entry) {
  const called = (method) => new Promise((resolve, reject) => method(resolve, reject));
  if (entry.isFile) return [[await called(entry.file.bind(entry)), entry.fullPath.slice(1)]];
  const [reader, found] = [entry.createReader(), []];
  for (let batch; !NO_POSTS.test(`${entry.name}/`) && (batch = await called(reader.readEntries.bind(reader))).length; ) {
    for (const child of batch) found.push(...(await filesIn(child)));
  }
  return found;
}

function drop(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  if (!byId("bring").checkVisibility()) location.hash = "posts";
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  upload(Promise.all(items.map(([entry, file]) => (entry ? filesIn(entry) : [[file, file.name]]))).then((lists) => lists.flat()));
}

function readPaste() {
  isPasting = true;
  bringIn(() => perform("paste", { text: byId("pasted").value }));
}

function readSource() {
  isPasting = false;
  bringIn((column) => perform("source", { where: byId("where").value, ...how(column) }));
}

async function startWithNone() {
  byId("bring").open = false;
  await act(() => post("no-blog"));
  (byId("opening").querySelector("input") ?? byId("direction")).focus();
}

let isLoaded = false;

onRefresh(null, async () => {
  if (!isLoaded) {
    isLoaded = true;
    const { preview } = await get("preview"); // one that a reload interrupted
    showPreview(preview, bringIn);
    isBringing ||= Boolean(preview);
    byId("bring").open ||= Boolean(preview) || (state.stage !== "own" && !state.run);
  }
  const isNew = state.stage !== "own";
  const home = byId((isNew || isBringing) && currentView() === "topics" ? "welcome" : "bring-home");
  if (byId("bring").parentNode !== home) home.append(byId("bring"));
  byId("bring-heading").textContent = text[`bring_${state.stage}`];
  byId("no-blog").hidden = !isNew || currentView() !== "topics";
});

onResume("import", (running) => bringIn(() => running));
onSubmit(byId("source"), readSource);
onSubmit(byId("paste"), readPaste);
onPaste(byId("pasted"), readPaste);
byId("no-blog").onclick = startWithNone;
for (const name of ["files", "folder"]) {
  byId(`choose-${name}`).onclick = () => byId(name).click();
  byId(name).onchange = () => {
    upload([...byId(name).files].map((file) => [file, file.webkitRelativePath || file.name]));
    byId(name).value = ""; // so that the same one can be chosen again
  };
}
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", drop);
byId("generate").addEventListener("submit", () => (byId("bring").open &&= byId("sources").hidden)); // a preview stays in sight
addEventListener("newtopics", () => (isBringing = byId("sources").hidden));
