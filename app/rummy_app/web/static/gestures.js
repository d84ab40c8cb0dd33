// Offering moves on the cards. The server knows the rules: this only says what was clicked.

import { JOKER } from "./cards.js";
import { choose } from "./chooser.js";
import { byId } from "./dom.js";
import { lastMove } from "./panels.js";
import { among, refuse, say } from "./table.js";

let state, parts, play;
let selection = []; // cards, not elements, so that it outlasts a redraw
let tappedDepth = 0; // of the take that a finger has previewed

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
  [state, parts, play, tappedDepth] = [shown, drawn, onGesture, 0];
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

/** Show what taking so many cards would bring; or, with a depth of 0, nothing. */
function previewTake(depth) {
  const mayTake = isLegal("draw") || Object.keys(state.owed_after).length > 0;
  if (!mayTake) return;
  const first = state.pile.length - depth;
  parts.pile.forEach((card, place) => card.classList.toggle("taken", place >= first));
  if (!depth) return say(prompt());
  const [move, cards] = [`take ${depth}`, state.pile.slice(first).join(" ")];
  const duty = state.owed_after[move] ? `, and owe ${state.owed_after[move]}` : "";
  say(isLegal(move) ? `Take ${depth}: ${cards}${duty}` : `You cannot take ${cards}`);
}

/** A finger cannot hover, so its first tap only previews. A resting mouse does not undo that. */
function offerTake(card, depth) {
  let isTouched = false;
  const hover = (shown) => () => card.isConnected && !tappedDepth && previewTake(shown);
  if (depth === 1 && state.calls[0]?.move.startsWith("layoff")) {
    card.classList.add("legal");
    return (card.onclick = call);
  }
  card.classList.toggle("legal", isLegal(`take ${depth}`));
  card.onpointerdown = ({ pointerType }) => (isTouched = pointerType === "touch");
  card.onmouseenter = card.onfocus = hover(depth);
  card.onmouseleave = card.onblur = hover(0);
  card.onclick = () => {
    const isFirstTap = isTouched && tappedDepth !== depth;
    [isTouched, tappedDepth] = [false, isFirstTap ? depth : 0];
    if (isFirstTap) previewTake(depth);
    else play({ move: `take ${depth}` });
  };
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
  else if (accepts.length === 1 && accepts[0] !== JOKER) play({ cards: accepts, onto });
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
