// The keyboard: letters press buttons, and arrows move along and between rows of cards.

import { byId } from "./dom.js";

const BUTTONS = { d: "draw", m: "meld", x: "discard", r: "call", p: "pass", s: "sort", h: "hint" };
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

export function listenToKeys() {
  document.addEventListener("keydown", (event) => {
    const isBusy = document.querySelector("dialog[open]") || event.target.matches("select");
    if (isBusy || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) {
      event.preventDefault();
      moveFocus(ARROWS[event.key]);
    } else if (!event.repeat) {
      byId(BUTTONS[event.key.toLowerCase()])?.click();
    }
  });
}
