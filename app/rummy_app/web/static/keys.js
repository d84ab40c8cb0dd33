// The keyboard: letters press buttons, and arrows move along and between rows of cards.

import { byId } from "./dom.js";

const ROWS = ["#stock, #pile button", "#melds button", "#hand button"];
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const TYPING_MS = 500;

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

const isChoosing = (key) => key?.length === 1 || ["ArrowUp", "ArrowDown"].includes(key);

/** A list keeps the keys that choose in it, until a click, Enter or Esc settles the choice. */
function releaseListsOnceChosen() {
  let typedAt = -Infinity;
  const isInList = ({ target }) => target.matches("select:not(dialog *)");
  document.addEventListener("keydown", (event) => {
    if (!isInList(event)) return;
    if (isChoosing(event.key)) typedAt = event.timeStamp;
    if (["Enter", "Escape"].includes(event.key)) {
      event.preventDefault();
      event.target.blur();
    }
  });
  document.addEventListener("change", (event) => {
    const isTyped = event.timeStamp - typedAt < TYPING_MS; // each letter changes the choice
    if (isInList(event) && !isTyped) event.target.blur();
  });
}

/** Each key does its action wherever the focus is, unless it chooses in a list. */
export function listenToKeys(actions) {
  releaseListsOnceChosen();
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.repeat && key === "Enter") return event.preventDefault(); // one press, one move
    const isInList = target.matches("select") && isChoosing(key);
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    const action = actions[key] ?? actions[key?.toLowerCase()];
    if (!action || isInList || isShortcut || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    if (target.matches("select")) target.blur();
    action(event);
  });
}
