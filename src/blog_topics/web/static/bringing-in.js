// "Where is your blog?": a folder, an address, an export, pasted posts, or none yet. A newcomer finds it on the first view.

import { get, post, postFirst, upload } from "./api.js";
import { box, button, byId, draw, element, folded, lines, list, onSubmit, postLine, say, text } from "./dom.js";
import { perform } from "./jobs.js";
import { act, currentView, onRefresh, refresh, state } from "./state.js";
import { askFirst } from "./topics.js";

const FOLDERS_UNFOLDED = 4;
const OWN_POSTS = "data/posts";
const TITLE_CHARS = 100; // a longer line is a paragraph

let isBringing = false; // so the panel stays on the first view, and what was read can be looked over
let previewed; // the job whose findings have been shown

const encoding = () => byId("encoding").value.trim();
const dropSample = () => state.sample.length > 0 && byId("drop-sample").checked && post("drop-sample");

function show(...parts) {
  byId("preview").replaceChildren(...(parts.length ? [box("", parts)] : []));
  if (parts.length) byId("preview").scrollIntoView({ block: "nearest" });
}

/** `step` resolves to what to say once the posts are in, or to nothing if it has shown a question. */
function bringIn(step, next = finish) {
  isBringing ||= currentView() === "topics";
  show(lines("muted", text.reading));
  const attempt = async () => {
    const done = await step().catch((error) => {
      show();
      throw error;
    });
    if (done) {
      await dropSample();
      await refresh();
      show();
      next();
    }
    return done;
  };
  return act(attempt, (error) => {
    if (["undecodable", "nothing_to_link"].includes(error.code)) byId("encoding-field").hidden = false;
    show(lines(error.code === "cancelled" ? "muted" : "error", error.message));
  });
}

function finish() {
  byId("titles").value = "";
  byId("bring").open = false;
  (currentView() === "topics" ? byId("direction") : byId("bring").querySelector("summary")).focus();
}

/** `readTitles` reads the same source again, without its text. */
function showPreview(found, add, readTitles) {
  const more = found.new - found.posts.length;
  const label = found.new ? say("add_posts", { count: found.new }) : text.add_texts;
  show(
    element("h3", {}, found.text),
    list("rows", found.posts.map(postLine)),
    lines("muted", [more > 0 && say("more", { count: more }), found.skipped]),
    lines("", found.notes),
    lines("warning", [found.doubts, found.warnings]),
    box(
      "actions",
      found.new + found.texts > 0 && button(label, () => bringIn(add), { className: "primary" }),
      found.new > 0 && found.texts > 0 && button(text.titles_only, () => bringIn(readTitles), { className: "link" }),
    ),
  );
}

/** What was found at an address is drawn from the state, so that a reload does not fetch it again. */
function showFetched(job) {
  if (!job?.result?.awaits_add || previewed === job.id) return;
  previewed = job.id;
  showPreview(job.result, () => perform("add"), () => readPlace(job.asked.where, true));
}

async function readPlace(where, titles_only = false) {
  const result = await perform("source", { where, titles_only, encoding: encoding() });
  return !result.awaits_add && { warnings: result.warnings }; // the panel says what was linked
}

async function readFile(file, title_column = "", hasText = true) {
  const send = (add) => {
    const timer = setTimeout(refresh, 1000); // which shows its progress, and Cancel
    return upload("import", { name: file.name, title_column, add, text: hasText, encoding: encoding() }, file).finally(() => clearTimeout(timer));
  };
  try {
    showPreview(await send(false), () => send(true), () => readFile(file, title_column, false));
  } catch (error) {
    if (!error.columns) throw error;
    const choices = error.columns.map((name) => button(name, () => bringIn(() => readFile(file, name))));
    show(element("h3", {}, text.title_column), box("actions", choices));
  }
}

function saveArticle() {
  const article = { title: byId("article-title").value, text: byId("article-text").value };
  const readyForTheNext = () => {
    byId("article").reset();
    byId("article-text").focus();
  };
  bringIn(() => post("article", article), readyForTheNext);
}

/** A short first line of what was pasted is offered as its title, where it can be corrected. */
function takeTitle({ inputType }) {
  const [first, ...rest] = byId("article-text").value.trim().split("\n");
  if (byId("article-title").value || inputType === "insertLineBreak" || !rest.length || first.length > TITLE_CHARS) return;
  byId("article-title").value = first.replace(/^#+/, "").trim();
  byId("article-text").value = rest.join("\n").trim();
}

async function startWithNone() {
  show();
  await act(dropSample);
  await askFirst();
}

function folderRow([path, count]) {
  const leaveOut = button(text.leave_out, () => act(() => postFirst("leave-out", { path })), {
    key: `leave ${path}`,
    className: "link",
    ariaLabel: `${text.leave_out}: ${path}`,
  });
  return [element("span", {}, say("in_folder", { folder: path === "." ? text.top_folder : path, count })), leaveOut];
}

function ignoredRow(pattern) {
  const putBack = button(text.put_back, () => act(() => post("put-back", { pattern })), { key: `put ${pattern}`, className: "link" });
  return [element("span", { className: "muted" }, say("left_out", { path: pattern })), putBack];
}

function showLink(link) {
  if (!link.path) return lines("", text[`${link.isFirstView ? "welcome" : "source"}_${link.stage}`]);
  const unlink = button(text.unlink, () => act(() => post("unlink")), { className: "link" });
  if (link.posts === undefined) return [lines("", link.path), unlink];
  const isOwn = link.path === OWN_POSTS;
  const counts = Object.entries(link.by_folder).sort(([, a], [, b]) => b - a);
  const folders = counts.length > 1 ? counts.map(folderRow) : [];
  const rest = folders.slice(FOLDERS_UNFOLDED);
  const unread = Object.entries(link.unread).map(([ending, count]) => say("unread", { ending, count }));
  return [
    lines("", isOwn ? say("saved_texts", { count: link.posts }) : say("linked", link)),
    lines("muted", folders.length > 0 && text.by_folder),
    list("rows folders", [...folders.slice(0, FOLDERS_UNFOLDED), ...link.ignore.map(ignoredRow)]),
    rest.length > 0 && folded("folders", say("more", { count: rest.length }), list("rows folders", rest)),
    lines("muted", [link.withheld.length > 0 && say("withheld", { count: link.withheld.length }), unread]),
    link.skipped.length > 0 && folded("skipped", text.skipped, lines("muted", link.skipped)),
    box(
      "actions",
      !(isOwn && link.isFirstView) && unlink,
      link.also_listed > 0 && button(say("unlist", { count: link.also_listed }), () => act(() => post("unlist"))),
    ),
  ];
}

let stage;
let lastRun;

onRefresh(null, async () => {
  if (lastRun !== state.jobs.run?.id) isBringing = byId("bring").open = false;
  lastRun = state.jobs.run?.id;
  const isNew = state.stage !== "own";
  const isFirstView = (isNew || isBringing) && currentView() === "topics";
  const home = byId(isFirstView ? "welcome" : "source-home");
  if (byId("source").parentNode !== home) home.append(byId("source"));
  byId("welcome").hidden = !isFirstView;
  byId("sample-field").hidden = !state.sample.length;
  byId("none-yet").hidden = !isNew;
  if (stage !== state.stage) {
    byId("bring").querySelector("summary").textContent = isNew ? text.where_is_it : text.bring_more;
    if (!stage && !state.run && (state.is_new_blog || state.stage === "sample")) askWhere();
    stage = state.stage;
  }
  showFetched(state.jobs.import);
  if (!isFirstView && currentView() !== "blog") return;
  // A folder that has gone is reported above, and can still be unlinked.
  const link = state.folder && (await get("link").catch(() => ({ path: state.folder })));
  draw(byId("link-status"), { ...link, stage, isFirstView }, showLink);
});

function askWhere() {
  byId("bring").open = true;
  if (state.is_new_blog && document.activeElement === byId("direction") && !byId("direction").value) byId("folder").focus();
}

onSubmit(byId("link"), () => bringIn(() => readPlace(byId("folder").value)));
onSubmit(byId("paste"), () => bringIn(() => readFile(new File([byId("titles").value], "titles.txt"))));
onSubmit(byId("article"), saveArticle);
byId("article-text").oninput = takeTitle;
byId("none-yet").onclick = startWithNone;
byId("choose-file").onclick = () => byId("file").click();
byId("file").onchange = () => {
  const [file] = byId("file").files;
  byId("file").value = ""; // so that the same file can be chosen again
  if (file) bringIn(() => readFile(file));
};
for (const chosen of ["paste", "article"]) {
  byId(`choose-${chosen}`).onclick = () => {
    show();
    for (const form of ["paste", "article"]) {
      byId(form).hidden = form !== chosen || !byId(form).hidden;
      byId(`choose-${form}`).ariaExpanded = String(!byId(form).hidden);
    }
    byId(chosen).querySelector("textarea").focus();
  };
}
