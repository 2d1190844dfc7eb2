// The model, what it is sent, and the blogger's preferences.

import { get, listsOf, post } from "./api.js";
import { button, byId, draw, element, lines, onSubmit, say, text } from "./dom.js";
import { perform } from "./jobs.js";
import { act, goTo, onRefresh, state } from "./state.js";

let afterConnecting = null;

/** Show the form for a model, and call `next` once one is connected. */
export async function connectThen(next) {
  await goTo("settings");
  afterConnecting = next;
  byId("change-model").open = true;
  scrollTo(0, 0);
  byId("key").focus();
}

function chooseProvider() {
  const { value, dataset } = byId("provider").selectedOptions[0];
  const isLocal = "local" in dataset;
  byId("url").value = value;
  byId("model-name").value = dataset.model;
  byId("key").value = ""; // it was typed for another address
  byId("url").parentNode.hidden = Boolean(value) && !isLocal;
  byId("key").parentNode.hidden = isLocal;
  byId("trial").replaceChildren();
}

async function connect(untried = false) {
  let next = null;
  byId("trial").replaceChildren();
  const tryAndSave = async () => {
    const result = await perform("model", { url: byId("url").value, model: byId("model-name").value, key: byId("key").value, untried });
    byId("key").value = "";
    next = afterConnecting;
    return result;
  };
  await act(tryAndSave, (error) => {
    const anyway = error.isOfAJob && !untried && byId("model-name").value && error.code !== "cancelled";
    byId("trial").append(...lines("error", error.message), anyway ? button(text.save_anyway, () => connect(true)) : "");
    byId("trial").scrollIntoView({ block: "nearest" });
  });
  next?.();
}

let shownModel;

function showModel() {
  if (shownModel === state.model) return;
  shownModel = state.model;
  byId("connected").textContent = state.model ? say("connected", state) : text.not_connected;
  byId("change-model").querySelector("summary").textContent = state.model ? text.change_model : text.connect;
  byId("change-model").open = !state.model;
}

function shareTick({ whom, text: isShared }) {
  const onchange = ({ target }) => {
    const wanted = target.checked;
    target.checked = isShared; // the tick shows what is saved, so it waits for the answer
    act(() => post("share", { whom, text: wanted }));
  };
  const tick = element("input", { key: `share ${whom}`, type: "checkbox", defaultChecked: isShared, onchange });
  return element("label", { className: "tick" }, tick, say("share_with", { whom }));
}

const showSharing = ({ sharing, reading }) => [
  lines("", text.always_shared),
  sharing.map(shareTick),
  lines("muted", sharing.length ? text.text_shared : text.no_text),
  reading && listsOf(reading),
];

function preference({ key, label, value, example }) {
  const input = element("input", { key, name: key, defaultValue: value, placeholder: example, autocomplete: "off" });
  return element("label", { className: "field" }, label, input);
}

/** Each changed field is saved by itself, so that a wrong one is known, and an edit made elsewhere is kept. */
function savePreferences() {
  const inputs = [...byId("fields").querySelectorAll("input")];
  let saving;
  const save = async () => {
    for (saving of inputs.filter((input) => input.value !== input.defaultValue)) {
      await post("preferences", { changes: { [saving.name]: saving.value } });
    }
    return { text: text.saved };
  };
  const showWrong = ({ message }) => {
    byId("wrong-field").append(...lines("error", say("wrong_field", { label: saving.parentNode.textContent, message })));
    saving.ariaInvalid = "true";
    saving.focus();
    byId("wrong-field").scrollIntoView({ block: "nearest" });
  };
  byId("wrong-field").replaceChildren();
  for (const input of inputs) input.ariaInvalid = null;
  act(save, showWrong);
}

onRefresh("settings", async () => {
  showModel();
  const { preferences, sharing } = await get("settings");
  draw(byId("fields"), preferences, () => preferences.map(preference));
  // A folder that has gone is reported above, and the yes can still be withdrawn.
  const reading = sharing.length > 0 && (await get("reading").catch(() => null));
  draw(byId("sharing"), { sharing, reading }, showSharing);
});

onSubmit(byId("preferences"), savePreferences);
onSubmit(byId("connection"), connect);
byId("provider").onchange = chooseProvider;
addEventListener("hashchange", () => (afterConnecting = null));
chooseProvider();
