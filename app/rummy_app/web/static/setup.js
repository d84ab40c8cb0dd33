// The dialog that starts a match.

import { ask, byId, element, fillOptions, offerAgents } from "./dom.js";

const sizeOf = ({ players, partners }) => (partners ? `${players}, in partnerships` : `${players}`);

export function prepareSetup(options, onStart) {
  const chosen = () => [...byId("opponents").querySelectorAll("select")].map((one) => one.value);
  const tables = () => options.tables[byId("rules").selectedIndex];
  const table = () => tables()[byId("players").selectedIndex];

  function listOpponents(names) {
    const { players, partner, offer } = table();
    const rows = Array.from({ length: players - 1 }, (_, place) => {
      const select = offerAgents(element("select"), offer, names[place] ?? names.at(-1));
      return element("label", {}, place + 1 === partner ? "Your partner" : `Opponent ${place + 1}`, select);
    });
    byId("opponents").replaceChildren(...rows);
  }

  function listTables(names, size) {
    const sizes = tables().map(sizeOf);
    const asLarge = tables().findIndex(({ players }) => players === names.length + 1);
    const place = sizes.includes(size) ? sizes.indexOf(size) : Math.max(asLarge, 0);
    fillOptions(byId("players"), sizes).selectedIndex = place;
    listOpponents(names);
  }

  fillOptions(byId("rules"), options.rules);
  listTables(options.opponents);
  byId("rules").onchange = () => listTables(chosen(), byId("players").value);
  byId("players").onchange = () => listOpponents(chosen());
  byId("new").onclick = () => byId("setup").showModal();
  byId("setup").onsubmit = async (event) => {
    event.preventDefault();
    byId("start").disabled = true;
    const wanted = { rules: byId("rules").value, opponents: chosen(), partners: table().partners };
    const state = await ask("matches", wanted);
    byId("start").disabled = false;
    byId("setup-error").textContent = state.error ?? "";
    if (state.error) return;
    byId("setup").close();
    onStart(state);
  };
}
