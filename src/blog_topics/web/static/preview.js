// What an import has found, to be corrected before it is saved. The corrections go along with the next button.

import { box, button, byId, element, fill, folded, lines, link, list, say, text } from "./dom.js";
import { perform } from "./jobs.js";

const ROWS_AT_FIRST = 100;

/** `bringIn` carries out a step and shows what comes of it. */
export function showPreview(preview, bringIn) {
  byId("sources").hidden = Boolean(preview);
  if (!preview) return fill(byId("preview"));
  const { id, posts, links, hosts, read_as, texts } = preview;
  const edits = new Map();
  const send = (action) => () => {
    const kept = ["switch", "discard"].includes(action) ? [] : [...edits.values()];
    bringIn(() => perform(`preview/${action}`, { id, edits: kept }));
  };
  const save = button("", send("save"), { id: "save-posts", className: links ? "" : "primary" });
  const count = () => {
    const count = posts.filter((found) => found.is_new && (edits.get(found.number)?.ticked ?? found.ticked)).length;
    save.textContent = count ? say("add_posts", { count }) : text.update_posts;
  };

  function row(found) {
    const edit = (change) => edits.set(found.number, { number: found.number, ...edits.get(found.number), ...change });
    const input = (name, properties) => element("input", { ariaLabel: text[`post_${name}`], placeholder: text[`post_${name}`], oninput: ({ target }) => edit({ [name]: target.value }), ...properties });
    const tick = element("input", { type: "checkbox", checked: found.ticked, ariaLabel: found.title, onchange: () => count(edit({ ticked: tick.checked })) });
    return [
      element("label", { className: "tick" }, tick),
      input("title", { value: found.title, ariaInvalid: found.needs_title ? "true" : null }),
      input("date", { value: found.date ?? "", className: "date" }),
      element("span", { className: "stamp" }, text[found.has_text ? "has_text" : found.is_new ? "title_only" : "is_known"]),
    ];
  }

  const rows = box("scroll", list("rows found", posts.slice(0, ROWS_AT_FIRST).map(row)));
  const showAll = ({ target }) => target.replaceWith(list("rows found", posts.slice(ROWS_AT_FIRST).map(row)));
  if (posts.length > ROWS_AT_FIRST) rows.append(link(say("more", { count: posts.length - ROWS_AT_FIRST }), showAll));
  const host = hosts.join(text.comma);
  count();
  fill(
    byId("preview"),
    element("h3", {}, posts.length || !links ? say("found", { count: posts.length }) : say("found_links", { count: links })),
    lines("muted", posts.length > 0 && (posts.some((found) => found.needs_title) ? text.needs_title : text.found_help)),
    posts.length > 0 && rows,
    lines("", [preview.notes, links > 0 && say("fetch_help", { host })]),
    preview.skipped.length > 0 && folded("skipped", text.skipped, lines("muted", preview.skipped)),
    box(
      "actions",
      links > 0 && button(say("fetch", { count: links, host }), send("fetch"), { id: "fetch", className: texts ? "" : "primary" }),
      posts.length + preview.withdrawn > 0 && save,
      read_as ? link(text[`not_${read_as}`], send("switch")) : texts > 0 && link(text.titles_only, send("titles")),
      link(text.cancel, send("discard")),
    ),
  );
  if (texts) save.className = "primary";
  byId("preview").querySelector("[aria-invalid], .primary")?.focus();
}
