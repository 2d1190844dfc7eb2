// The model, and the blogger's preferences.

import { get, post } from "./api.js";
import { button, byId, draw, element, fill, lines, onSubmit, say, text } from "./dom.js";
import { onResume, perform } from "./jobs.js";
import { act, goTo, onRefresh, state } from "./state.js";

/** The saved model's own provider comes with its address and name, and its key may be left blank. */
function chooseProvider() {
  const { value, dataset } = byId("provider").selectedOptions[0];
  const saved = value === savedProvider() ? state.model : null;
  const isLocal = "local" in dataset;
  byId("url").value = saved?.url ?? value;
  byId("model-name").value = saved?.name ?? dataset.model;
  Object.assign(byId("key"), { value: "", placeholder: saved ? text.key_kept : text.key_hint }); // a typed key was for another address
  byId("url").parentNode.hidden = Boolean(value) && !isLocal;
  byId("key").parentNode.hidden = isLocal;
}

const savedProvider = () => state.model && ([...byId("provider").options].find(({ value }) => value === state.model.url)?.value ?? "");

function follow(connecting, untried) {
  fill(byId("trial"));
  const connect = async () => {
    const model = await connecting;
    byId("key").value = "";
    dispatchEvent(new Event("newmodel"));
    fill(byId("trial"), lines(untried ? "warning" : "good", say(untried ? "saved_untried" : "now_connected", model)), !untried && button(text.to_topics, () => goTo("topics")));
  };
  act(connect, ({ code, message, wasTried }) => {
    const anyway = wasTried && !untried && byId("model-name").value && code !== "cancelled";
    fill(byId("trial"), lines("error", message), anyway && button(text.save_anyway, () => tryAndSave(true)));
    byId("trial").scrollIntoView({ block: "nearest" });
  });
}

const tryAndSave = (untried = false) => follow(perform("connect", { url: byId("url").value, model: byId("model-name").value, key: byId("key").value, untried }), untried);

let shownModel;

function showModel() {
  if (shownModel === JSON.stringify(state.model)) return;
  shownModel = JSON.stringify(state.model);
  byId("connected").textContent = state.model ? say("connected", state.model) : text.not_connected;
  if (state.model) byId("provider").value = savedProvider();
  chooseProvider();
}

function preference({ key, label, value, example }) {
  const input = element("input", { key, name: key, defaultValue: value, placeholder: example, autocomplete: "off" });
  return element("label", { className: "field" }, label, input);
}

/** Each changed field is saved by itself, so that a wrong one is known, and an edit made elsewhere is kept. */
function savePreferences() {
  const inputs = [...byId("fields").querySelectorAll("input")];
  let saving;
  const save = async () => {
    for (saving of inputs.filter((input) => input.value !== input.defaultValue)) await post("preferences", { key: saving.name, value: saving.value });
    return { text: text.saved };
  };
  fill(byId("wrong-field"));
  for (const input of inputs) input.ariaInvalid = null;
  act(save, ({ message }) => {
    fill(byId("wrong-field"), lines("error", say("wrong_field", { label: saving.parentNode.textContent, message })));
    saving.ariaInvalid = "true";
    saving.focus();
  });
}

onRefresh("settings", async () => {
  showModel();
  byId("disconnect").hidden = !state.model && !state.model_is_broken;
  const { preferences } = await get("preferences");
  draw(byId("fields"), preferences, () => preferences.map(preference));
});

onSubmit(byId("preferences"), savePreferences);
onSubmit(byId("connection"), tryAndSave);
onResume("connect", follow);
byId("provider").onchange = () => fill(byId("trial"), chooseProvider());
byId("disconnect").onclick = () =>
  confirm(text.disconnect_sure) &&
  act(async () => {
    await post("disconnect");
    fill(byId("trial"));
    dispatchEvent(new Event("newmodel"));
  });
