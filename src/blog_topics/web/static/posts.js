// The list of the blogger's posts, with what may be sent of each, and the linked folder.

import { get, post } from "./api.js";
import { box, button, byId, draw, element, fill, folded, lines, link, list, named, onSubmit, readsOf, say, scrolling, stamp, text } from "./dom.js";
import { act, onRefresh, report, state } from "./state.js";

const PAGE = 50;
const TYPING_MS = 250;

const shown = { most: PAGE, only: "all" };
const show = (change) => paintList(Object.assign(shown, { most: PAGE }, change)).catch(report);
const leaveOut = (path) => link(text.leave_out, () => act(() => post("leave-out", { path })), named(text.leave_out, { id: "", title: path }));

function correct(row) {
  const change = (route, fields) =>
    act(
      () => post(route, { post: row, ...fields }).then(() => byId("correct").close()),
      ({ message }) => fill(byId("correct-problem"), lines("error", message)),
    );
  [byId("new-title").value, byId("new-date").value, byId("new-text").value] = [row.title, row.date ?? "", ""];
  fill(byId("correct-problem"));
  byId("correction").onsubmit = () => change("correct", { title: byId("new-title").value, date: byId("new-date").value, text: byId("new-text").value });
  byId("remove").onclick = () => confirm(say("remove_sure", row)) && change("remove");
  byId("correct").showModal();
}

function postRow(row) {
  const label = row.draft ? text.send_title : text.send_text;
  const switchBack = (error) => {
    toggle.checked = row.approved;
    report(error);
  };
  const onchange = () => act(() => post("approve", { id: row.id, approved: toggle.checked }), switchBack);
  const toggle = element("input", { type: "checkbox", role: "switch", checked: row.approved, onchange, ...named(label, row) });
  return [
    box("about", row.title, row.draft && element("span", { className: "badge" }, text.draft), stamp(row.date, readsOf(row), row.mark && row.linked_path), lines("mark", row.mark)),
    row.approved !== null ? element("label", { className: "tick" }, toggle, label) : stamp(row.mark ? text.withheld : text.title_only),
    row.is_editable && link(text.correct, () => correct(row), named(text.correct, row)),
    row.linked_path && leaveOut(row.linked_path),
  ];
}

function showPosts({ posts, more, counts, whom }) {
  if (!counts.all) return lines("empty", byId("search").value ? text.none_found : text.no_posts);
  const filter = (only) => (counts[only] > 0 || only === shown.only) && button(say(`only_${only}`, { count: counts[only] }), () => show({ only }), { key: only, ariaPressed: String(only === shown.only) });
  const all = (approved) => () => (!approved || confirm(say("approve_all_sure", { whom }))) && act(() => post("approve-all", { approved }));
  const hasSwitches = posts.some(({ approved }) => approved !== null);
  return [
    box("actions filters", ["all", "withheld", "drafts"].map(filter), hasSwitches && [link(text.approve_all, all(true)), link(text.approve_none, all(false))]),
    lines("muted", state.stage === "sample" ? text.sample_posts : hasSwitches && text.switch_help),
    box("panel", list("rows posts", posts.map(postRow))),
    more > 0 && button(say("more", { count: more }), () => show({ most: shown.most * 3 }), { key: "more" }),
  ];
}

function showLink({ path, folders = [], ignore = [], skipped = [] }) {
  const folderRow = ([folder, count]) => [element("span", {}, folder), stamp(say("post_count", { count })), leaveOut(folder)];
  const ignoredRow = (pattern) => {
    const title = pattern === "/*.*" ? text.top_folder : pattern.replace(/^\//, "").replaceAll("?", " ");
    return [element("span", {}, say("left_out", { title })), link(text.put_back, () => act(() => post("put-back", { pattern })), named(text.put_back, { id: "", title }))];
  };
  if (!path && !ignore.length) return null;
  return box(
    "panel folders",
    path && box("heading", element("p", {}, say("folder", { path })), link(text.unlink, () => act(() => post("unlink")))),
    list("rows", ignore.map(ignoredRow)),
    folders.length > 0 && folded("folders", text.folders, scrolling(text.folders, folders.map(folderRow))),
    skipped.length > 0 && folded("skipped", text.skipped, lines("muted", skipped)),
  );
}

let asked = 0;

async function paintList() {
  const turn = ++asked;
  const found = await get("posts", { ...shown, search: byId("search").value });
  if (turn === asked) draw(byId("post-list"), { ...found, ...shown }, showPosts); // an older search may answer later
}

// A folder that has gone is reported above, and can still be unlinked.
onRefresh("posts", async () => draw(byId("link"), { path: state.folder, ...(await get("link").catch(() => ({}))) }, showLink));
onRefresh("posts", paintList);

let typing;
byId("search").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(show, TYPING_MS);
};
onSubmit(byId("correction"), () => {});
byId("close-correct").onclick = () => byId("correct").close();
