// Before a request: the posts that it would read and that have no answer yet.

import { post } from "./api.js";
import { ask, byId, element, fill, say, stamp, text } from "./dom.js";

/** `order` is for a run or a brief. Throws if the blogger cancels. */
export async function askConsent(order) {
  if (order.way === "offline" || order.no_notes) return;
  const { recipient, whom, posts } = await post("consent-question", order);
  if (!posts) return;
  const ticks = posts.map(({ id, may_be_hidden }) => element("input", { type: "checkbox", checked: !may_be_hidden, value: id }));
  const row = ({ title, date, draft, may_be_hidden }, place) =>
    element("label", { className: "tick" }, ticks[place], element("span", {}, title), stamp(draft ? text.draft_title : may_be_hidden ? text.may_be_hidden : date));
  byId("whom").textContent = say(order.way === "window" ? "consent_window" : "consent_model", { whom });
  fill(byId("would-read"), posts.map(row));
  const answer = await ask(byId("consent"));
  const ids = (checked) => ticks.filter((tick) => tick.checked === checked).map((tick) => tick.value);
  await post("consent", { recipient, answer, approve: ids(true), decline: ids(false) });
}
