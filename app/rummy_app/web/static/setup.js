// The dialog that starts a match.

import { ask, byId, element, fillOptions } from "./dom.js";

export function prepareSetup(options, onStart) {
  const chosen = () => [...byId("opponents").querySelectorAll("select")].map((one) => one.value);

  function listOpponents(names) {
    const rows = Array.from({ length: byId("players").value - 1 }, (_, place) => {
      const select = fillOptions(element("select"), options.agents);
      select.value = names[place] ?? names.at(-1);
      return element("label", {}, `Opponent ${place + 1}`, select);
    });
    byId("opponents").replaceChildren(...rows);
  }

  fillOptions(byId("rules"), options.rules);
  fillOptions(byId("players"), [2, 3, 4, 5, 6, 7, 8]).value = options.opponents.length + 1;
  listOpponents(options.opponents);
  byId("players").onchange = () => listOpponents(chosen());
  byId("new").onclick = () => byId("setup").showModal();
  byId("setup").onsubmit = async (event) => {
    event.preventDefault();
    byId("start").disabled = true;
    const state = await ask("matches", { rules: byId("rules").value, opponents: chosen() });
    byId("start").disabled = false;
    byId("setup-error").textContent = state.error ?? "";
    if (state.error) return;
    byId("setup").close();
    onStart(state);
  };
}
