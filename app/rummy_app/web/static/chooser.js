// Asking which of several moves is meant.

import { meldElement } from "./cards.js";
import { byId } from "./dom.js";

const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
const dialog = byId("chooser");

/** Show each row of cards as a button, and call `onChoice` with its place. Esc cancels. */
export function choose(title, rows, onChoice) {
  const buttons = rows.map((cards, place) =>
    Object.assign(meldElement(cards, "button"), { onclick: () => onChoice(place) }),
  );
  byId("chooser-title").textContent = title;
  byId("choices").replaceChildren(...buttons);
  dialog.showModal();
}

dialog.onkeydown = (event) => {
  if (!(event.key in STEPS)) return;
  event.preventDefault();
  const buttons = [...dialog.querySelectorAll("button")];
  const next = buttons.indexOf(event.target) + STEPS[event.key];
  buttons.at(next % buttons.length).focus();
};
