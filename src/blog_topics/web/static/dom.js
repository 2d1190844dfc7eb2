// These put strings on the page as text nodes, so no title, post or model reply can become markup.

export const byId = (id) => document.getElementById(id);
export const text = JSON.parse(byId("text").textContent);
/** A message may have a form of its own for a count of one. */
export const say = (key, values) => ((values.count === 1 && text[`${key}_one`]) || text[key]).replace(/\{(\w+)\}/g, (_, name) => values[name]);

const present = (children) => [children].flat(Infinity).filter(Boolean);

/** `key` names an element across redraws. Children that are false or empty are left out. */
export function element(tag, { key, ...properties }, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  if (key) node.dataset.key = key;
  for (const child of present(children)) node.append(child);
  return node;
}

export const box = (className, ...children) => element("div", { className }, children);
export const lines = (className, texts) => present(texts).map((line) => element("p", { className }, line));
export const list = (className, items) => items.length > 0 && element("ul", { className }, items.map((item) => element("li", {}, item)));
export const button = (label, onclick, properties = {}) => element("button", { type: "button", onclick, ...properties }, label);
export const folded = (key, summary, ...children) => element("details", { key }, element("summary", {}, summary), children);
export const link = (label, onclick, properties = {}) => button(label, onclick, { className: "link", ...properties });
export const stamp = (...parts) => element("span", { className: "stamp" }, parts.filter(Boolean).join(" · "));
export const readsOf = ({ reads }) => Number.isInteger(reads) && say("reads", { count: reads.toLocaleString() });
export const postLine = (post) => [element("span", {}, post.title), stamp(readsOf(post), post.date)];
export const fill = (place, ...children) => place.replaceChildren(...present(children));
/** For a control that each row has: its name for a redraw, and for a screen reader. */
export const named = (label, { run, id, title }) => ({ key: `${label} ${run ?? id} ${title}`, ariaLabel: `${label}: ${title}` });

/** Kept for this tab, across a reload. */
export const recall = (key) => JSON.parse(sessionStorage.getItem(key));
export const keep = (key, value) => sessionStorage.setItem(key, JSON.stringify(value ?? null));

export function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
  return form;
}

/** One input and its button. `onLeave` gets what was typed and not sent. */
export function lineForm(key, label, value, buttonLabel, action, onLeave) {
  const input = element("input", { key, defaultValue: value, ariaLabel: label, placeholder: label, maxLength: 500 });
  input.onblur = () => input.value !== value && onLeave?.(input.value);
  const form = element("form", { className: "row" }, input, element("button", { key: `${key} send` }, buttonLabel));
  return onSubmit(form, () => action(input.value));
}

/** Calls `action` once something has been pasted into the box, which saves a click. */
export const onPaste = (input, action) => input.addEventListener("input", (event) => event.inputType === "insertFromPaste" && action());

/** Resolves to the value of the button that closed the dialog. Closing it in any other way cancels. */
export function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve, reject) => {
    const cancelled = Object.assign(new Error(text.cancelled), { code: "cancelled" });
    dialog.onclose = () => (dialog.returnValue ? resolve(dialog.returnValue) : reject(cancelled));
  });
}

/** A list that may be long, in a box of its own that scrolls. */
export const scrolling = (label, items) => element("div", { className: "scroll", tabIndex: 0, role: "group", ariaLabel: label }, list("rows", items));

const keyed = (place, key) => place.querySelector(`[data-key="${CSS.escape(key)}"]`);

const drawn = new WeakMap();

/** Redraw a place if its data has changed. The focus, what is half typed and what is unfolded all stay. */
export function draw(place, data, render) {
  if (drawn.get(place) === JSON.stringify(data)) return;
  drawn.set(place, JSON.stringify(data));
  const focused = document.activeElement;
  const hadFocus = place.contains(focused) && focused !== place;
  const old = [...place.querySelectorAll("input[data-key], textarea[data-key], details[data-key]")];
  fill(place, render(data));

  for (const was of old) {
    const now = keyed(place, was.dataset.key);
    if (now && was.open) now.open = true;
    if (now && was.value !== was.defaultValue && was.defaultValue === now.defaultValue) now.value = was.value;
  }
  if (hadFocus) refocus(place, focused);
}

function refocus(place, was) {
  const same = keyed(place, was.closest("[data-key]")?.dataset.key ?? "");
  // Where the control has gone, the keyboard goes on from here rather than from the top of the page.
  if (!same) place.tabIndex = -1;
  const now = same?.querySelector("summary") ?? same ?? place;
  now.focus({ preventScroll: true });
  if (same && was.type === "text") now.setSelectionRange(was.selectionStart, was.selectionEnd);
}
