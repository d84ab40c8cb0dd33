// The keyboard: letters press buttons, and arrows move along and between rows of cards.

import { byId } from "./dom.js";

const ROWS = ["#stock, #pile button", "#melds button", "#hand button"];
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

const rows = () => ROWS.map((row) => [...document.querySelectorAll(row)]);

/** Redraw, leaving the focus at the same place on the table. */
export function keepingFocus(redraw) {
  const row = rows().findIndex((cards) => cards.includes(document.activeElement));
  const place = rows()[row]?.indexOf(document.activeElement);
  redraw();
  const cards = rows()[row];
  cards?.[Math.min(place, cards.length - 1)]?.focus({ preventScroll: true });
}

function moveFocus([down, right]) {
  const filled = rows().filter((cards) => cards.length);
  const row = filled.findIndex((cards) => cards.includes(document.activeElement));
  if (row < 0) return filled.at(-1)?.[0].focus();
  const cards = filled.at((row + down) % filled.length);
  const place = Math.min(filled[row].indexOf(document.activeElement), cards.length - 1);
  cards.at((place + right) % cards.length).focus();
}

export const arrowsAmongCards = Object.fromEntries(
  Object.entries(ARROWS).map(([key, way]) => [key, () => moveFocus(way)]),
);

/** A key's action that presses the button, if it is showing. */
export const press = (id) => (event) => {
  const isShowing = byId(id).offsetParent !== null;
  if (isShowing && !event.repeat) byId(id).click();
};

/** Each key does its action wherever the focus is, but a list keeps the keys that choose in it. */
export function listenToKeys(actions) {
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.repeat && key === "Enter") return event.preventDefault(); // one press, one move
    const isInList = target.matches("select") && ["ArrowUp", "ArrowDown"].includes(key);
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    const action = actions[key] ?? actions[key?.toLowerCase()];
    if (!action || isInList || isShortcut || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    if (target.matches("select")) target.blur();
    action(event);
  });
}
