// Follow a slow step until it ends, whichever tab started it, and offer to cancel it.

import { get, post } from "./api.js";
import { byId, say, text } from "./dom.js";
import { onRefresh, refresh, report, state } from "./state.js";

const POLL_MS = 300;

const runningIn = (jobs) => Object.values(jobs).find((job) => job.state === "running");

let following = null;

function showProgress(job) {
  if (!job && document.activeElement === byId("cancel")) document.querySelector("nav [aria-current]").focus();
  byId("progress").hidden = !job;
  const step = job?.step || text.working;
  if (byId("step").textContent !== step) byId("step").textContent = step; // a screen reader reads each change
  byId("seconds").textContent = job?.seconds ? say("seconds", job) : "";
}

async function poll(job) {
  try {
    while (job) {
      showProgress(job);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      job = runningIn(await get("jobs"));
    }
  } catch (error) {
    report(error);
  }
  showProgress(null);
  following = null;
  await refresh();
}

/** Resolves when the job that is running, if any, has ended and its result is drawn. */
export const ended = () => following;

/** Start a job, follow it, and give its result or throw its error. */
export async function perform(route, body) {
  const { kind } = await post(route, body);
  await refresh();
  await ended();
  const { result, error } = state.jobs[kind];
  if (!result) throw Object.assign(new Error(error?.message ?? text.stopped), error, { isOfAJob: Boolean(error) });
  return result;
}

onRefresh(null, () => {
  const job = runningIn(state.jobs);
  if (job) following ??= poll(job);
});
byId("cancel").onclick = () => post("cancel").catch(report);
