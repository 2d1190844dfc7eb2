// Follow a slow step until it ends, even across a reload, and offer to cancel it.

import { failure, get, post } from "./api.js";
import { byId, keep, recall, say, text } from "./dom.js";
import { report, state } from "./state.js";

const resumers = {};
let following = Promise.resolve();

function showProgress(job) {
  byId("progress").hidden = !job;
  const step = job?.step || text.working;
  if (byId("step").textContent !== step) byId("step").textContent = step; // a screen reader reads each change
  byId("seconds").textContent = job?.seconds ? say("seconds", job) : "";
}

async function follow(job) {
  keep("job", { id: job.id, kind: job.kind });
  try {
    while (!(job = await get(`jobs/${job.id}`)).result && !job.error) showProgress(job);
  } finally {
    showProgress(null);
  }
  keep("job", null);
  if (job.error) throw Object.assign(failure(job.error), { wasTried: true });
  return job.result;
}

/** Start a job, and give its result or throw its error. */
export async function perform(route, body) {
  const job = await post(route, body);
  return (following = follow(job));
}

/** Resolves when the job that this tab follows, if any, is over. */
export const ended = () => following.catch(() => {});

/** `finish` is given the promise of a job of this kind that was begun before the page was loaded. */
export const onResume = (kind, finish) => (resumers[kind] = finish);

export async function resume() {
  const begun = state.job ?? recall("job");
  const job = begun && (await get(`jobs/${begun.id}`).catch(() => keep("job", null))); // the program may have restarted
  if (job) resumers[job.kind]((following = follow(job)));
}

byId("cancel").onclick = () => post("cancel").catch(report);
