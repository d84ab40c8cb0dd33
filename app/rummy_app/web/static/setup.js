// The dialog that starts a match.

import { ask, byId, capitalised, element, offerAgents } from "./dom.js";
import { RulesForm } from "./rules-form.js";

const seated = () => [...byId("opponents").querySelectorAll("select")].map((one) => one.value);

function listOpponents({ players, partner, offer }, names) {
  const rows = Array.from({ length: players - 1 }, (_, place) => {
    const select = offerAgents(element("select"), offer, names[place] ?? names.at(-1));
    return element(
      "label",
      {},
      place + 1 === partner ? "Your partner" : `Opponent ${place + 1}`,
      select,
    );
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
    byId("setup-error").textContent = state.error ? capitalised(state.error) : "";
    if (state.error) return;
    byId("setup").close();
    onStart(state);
  };
  return form;
}
