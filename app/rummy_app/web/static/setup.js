// The dialog that starts a match.

import { ask, byId, element, make, offerAgents, showError } from "./dom.js";
import { RulesForm } from "./rules-form.js";

const seated = () => [...byId("opponents").querySelectorAll("select")].map((one) => one.value);

function listOpponents({ players, partner, offer }, names) {
  const rows = Array.from({ length: players - 1 }, (_, place) => {
    const select = offerAgents(element("select"), offer, names[place] ?? names.at(-1));
    const seat = place + 1;
    return make("label", seat === partner ? "Your partner" : `Opponent ${seat}`, select);
  });
  byId("opponents").replaceChildren(...rows);
}

/** Returns the dialog's form of rules. */
export async function prepareSetup(options, onStart) {
  const form = new RulesForm(options, (table) =>
    listOpponents(table, seated().length ? seated() : options.opponents),
  );
  await form.set({ players: options.opponents.length + 1 });
  for (const id of ["new", "begin", "again"]) byId(id).onclick = () => byId("setup").showModal();
  byId("cancel").onclick = () => byId("setup").close();
  byId("setup").onsubmit = async (event) => {
    event.preventDefault();
    byId("start").disabled = true;
    await form.settled();
    const state = await ask("matches", { ...form.wanted, opponents: seated() });
    byId("start").disabled = false;
    showError("setup-error", state.error);
    if (state.error) return;
    byId("setup").close();
    onStart(state);
  };
  return form;
}
