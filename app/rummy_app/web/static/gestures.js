// Offering moves on the cards. The server knows the rules: this only says what was clicked.

import { choose } from "./chooser.js";
import { byId } from "./dom.js";
import { lastMove } from "./panels.js";
import { among, refuse, say } from "./table.js";

let state, parts, play;
let selection = []; // cards, not elements, so that it outlasts a redraw

const hand = () => parts.hands[state.seat];
const isLegal = (move) => state.legal.includes(move);

export const clearSelection = () => (selection = []);

function prompt() {
  if (state.to_move !== state.seat) return state.notice || lastMove(state);
  if (state.question) return state.question;
  if (state.phase === "draw") return "Your turn: draw from the stock, or take from the pile";
  if (state.owed) return `You owe ${state.owed}: it goes on the table first`;
  const bar = state.barred ? `, but not ${state.barred}, which you have just taken` : "";
  return `Select cards to meld, or to lay off by clicking a meld; then discard${bar}`;
}

/** Make the drawn table and the buttons answer to clicks, each of which may call `onGesture`. */
export function offerMoves(shown, drawn, onGesture) {
  [state, parts, play] = [shown, drawn, onGesture];
  say(prompt());
  parts.stock.classList.toggle("legal", isLegal("draw"));
  parts.stock.onclick = draw;
  parts.pile.forEach((card, place) => offerTake(card, state.pile.length - place));
  const selected = among(hand(), selection);
  for (const card of hand()) offerCard(card, selected.includes(card));
  parts.melds.forEach((meld, onto) => (meld.onclick = () => layOff(onto)));
  offerButtons();
  followSelection();
}

function offerButtons() {
  byId("meld").hidden = byId("discard").hidden = state.legal.length > 0 && state.phase !== "play";
  byId("draw").hidden = !isLegal("draw");
  byId("call").hidden = !state.calls.length;
  byId("call").firstChild.data = state.calls[0]?.move.startsWith("take") ? "Call " : "Rummy! ";
  byId("pass").hidden = !isLegal("pass");
  byId("pass").firstChild.data = state.phase === "draw" ? "Pass and end the deal " : "Pass ";
  for (const id of ["meld", "discard", "hint"]) byId(id).disabled = !state.legal.length;
}

function offerTake(card, depth) {
  const taken = parts.pile.slice(-depth);
  const move = `take ${depth}`;
  const duty = state.owed_after[move] ? `, and owe ${state.owed_after[move]}` : "";
  const mayTake = isLegal("draw") || Object.keys(state.owed_after).length > 0;
  const preview = () => {
    if (!mayTake) return;
    parts.pile.forEach((one) => one.classList.toggle("taken", taken.includes(one)));
    const cards = state.pile.slice(-depth).join(" ");
    say(isLegal(move) ? `Take ${depth}: ${cards}${duty}` : `You cannot take ${cards}`);
  };
  let wasPreviewed = true; // a finger cannot hover, so its first tap only previews
  let isTouched = false;
  card.classList.toggle("legal", isLegal(move));
  card.onpointerdown = ({ pointerType }) => {
    isTouched = pointerType === "touch";
    wasPreviewed = !isTouched || document.querySelector("#pile .taken") === card;
  };
  card.onmouseenter = card.onfocus = preview;
  card.onmouseleave = card.onblur = () => {
    if (isTouched && document.activeElement === card) return; // a mouse elsewhere does not count
    parts.pile.forEach((one) => one.classList.remove("taken"));
    if (card.isConnected && mayTake) say(prompt());
  };
  card.onclick = () => (wasPreviewed ? play({ move }) : preview());
}

function offerCard(card, isSelected) {
  const isPlayable = state.phase === "play" && state.playable.includes(card.dataset.card);
  card.classList.toggle("legal", isPlayable);
  card.ariaPressed = isSelected;
  card.onclick = () => {
    card.ariaPressed = card.ariaPressed !== "true";
    followSelection();
  };
}

function followSelection() {
  selection = hand()
    .filter((card) => card.ariaPressed === "true")
    .map((card) => card.dataset.card);
  state.melds.forEach(({ accepts }, place) => {
    const fits = accepts.some((card) => !selection.length || selection.includes(card));
    parts.melds[place].classList.toggle("legal", fits);
  });
  byId("meld").classList.toggle("primary", selection.length >= 3);
  const mayDiscard = selection.length === 1 && isLegal(`discard ${selection[0]}`);
  byId("discard").classList.toggle("primary", mayDiscard);
}

const draw = () => play({ move: "draw" });
const meld = () => play({ cards: selection });
const pass = () => play({ move: "pass" });

function layOff(onto) {
  const { accepts } = state.melds[onto];
  if (state.phase === "call" && accepts.length) return call();
  if (selection.length) play({ cards: selection, onto });
  else if (accepts.length === 1) play({ cards: accepts, onto });
  else refuse("first select the cards to lay off");
}

function discard() {
  if (selection.length === 1) play({ move: `discard ${selection[0]}` });
  else refuse("select one card to discard");
}

function call() {
  const { calls } = state;
  const make = (place) => play({ move: calls[place].move });
  const rows = calls.map(({ cards }) => cards);
  if (calls.length > 1) choose("Which call?", rows, make);
  else if (calls.length) make(0);
}

for (const [id, act] of Object.entries({ draw, meld, pass, discard, call })) byId(id).onclick = act;
