// The dialog that starts a match.

import { ask, byId, element, make, offerOpponents, showError } from "./dom.js";
import { RulesForm } from "./rules-form.js";

const seated = () => [...byId("opponents").querySelectorAll("select")].map((one) => one.value);

function listOpponents({ players, partner, offer }, names) {
  const rows = Array.from({ length: players - 1 }, (_, place) => {
    const select = offerOpponents(element("select"), offer, names[place] ?? names.at(-1));
    const seat = place + 1;
    return make("label", seat === partner ? "Your partner" : `Opponent ${seat}`, select);
  });
  byId("opponents").replaceChildren(...rows);
}

/** Returns the dialog's form of rules. It begins as the last table of the same command. */
export async function prepareSetup(options, onStart) {
  const command = JSON.stringify([options.rules[0], options.opponents]);
  const usual = { players: options.opponents.length + 1, opponents: options.opponents };
  const last = JSON.parse(localStorage.getItem(command)) ?? usual;
  const form = new RulesForm(options, (table) =>
    listOpponents(table, seated().length ? seated() : last.opponents),
  );
  await form.set(last);
  if (!(await form.isAccepted())) await form.set(usual);

  async function deal() {
    if (!(await form.isAccepted())) return; // the form says why
    const table = { ...form.wanted, opponents: seated() };
    const state = await ask("matches", table);
    showError("setup-error", state.error);
    if (state.error) return;
    localStorage.setItem(command, JSON.stringify(table));
    byId("setup").close();
    onStart(state);
  }

  for (const id of ["new", "begin", "again"]) byId(id).onclick = () => byId("setup").showModal();
  byId("cancel").onclick = () => byId("setup").close();
  byId("setup").onsubmit = async (event) => {
    event.preventDefault();
    byId("start").disabled = true;
    await deal();
    byId("start").disabled = false;
  };
  return form;
}
