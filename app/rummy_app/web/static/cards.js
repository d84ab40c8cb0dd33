// Cards on the page.

import { element, make } from "./dom.js";

const RANKS = "A23456789TJQK";
const SUIT_ORDER = "CDSH"; // colours alternate
const SYMBOLS = { C: "♣\uFE0E", D: "♦\uFE0E", H: "♥\uFE0E", S: "♠\uFE0E" };
const SUIT_NAMES = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
const RANK_NAMES = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };
const STAR = "★";

export const JOKER = "JK"; // on the table it names a card, as in JK=7H
export const PACK = [...SUIT_ORDER].flatMap((suit) => [...RANKS].map((rank) => rank + suit));

const rankText = (card) => card[0].replace("T", "10");

/** The engine's words, with suits as symbols. */
export const withSymbols = (text) =>
  text
    .replace(/\b[2-9TJQKA][CDHS]\b/g, (card) => rankText(card) + SYMBOLS[card[1]])
    .replace(/\bJK=/g, "Joker as ")
    .replace(/\bJK\b/g, "Joker");

function spoken(card) {
  if (card === JOKER) return "joker";
  if (card.startsWith(JOKER)) return `joker as ${spoken(card.slice(-2))}`;
  return `${RANK_NAMES[card[0]] ?? card[0]} of ${SUIT_NAMES[card[1]]}`;
}

/** Jokers follow the other cards. Face-down cards, which are null, go last. */
export function sorted(cards, byRank) {
  const key = (card) => {
    if (!card) return Infinity;
    if (card === JOKER) return 52;
    const [rank, suit] = [RANKS.indexOf(card[0]), SUIT_ORDER.indexOf(card[1])];
    return byRank ? 4 * rank + suit : 13 * suit + rank;
  };
  return [...cards].sort((one, other) => key(one) - key(other));
}

/** A meld's cards in their order, whatever order they were given in. */
export function sortedMeld(cards) {
  const ranks = cards.map((card) => card.at(-2));
  const isAceHigh = ranks.includes("K") && !ranks.includes("2");
  const order = isAceHigh ? "23456789TJQKA" : RANKS;
  const key = ([rank, suit]) => 4 * order.indexOf(rank) + SUIT_ORDER.indexOf(suit);
  return [...cards].sort((one, other) => key(one.slice(-2)) - key(other.slice(-2)));
}

export function cardElement(card, tag = "span") {
  if (!card) return make(`${tag}.card.back`, make("span.face"));
  const face = card.slice(-2);
  const isJoker = card.startsWith(JOKER);
  const [rank, symbol] = card === JOKER ? [JOKER, STAR] : [rankText(face), SYMBOLS[face[1]]];
  const corner = make("span.corner", rank, element("br"), symbol);
  // The corner is all that shows of an overlapped card.
  if (isJoker && card !== JOKER) corner.append(make("span.star", STAR));
  const pip = make("span.pip", isJoker ? STAR : symbol);
  const made = element(
    tag,
    { className: "card", ariaLabel: spoken(card) },
    element("span", { className: "face", ariaHidden: true }, corner, pip),
  );
  made.classList.toggle("red", "DH".includes(face[1]));
  made.classList.toggle("joker", isJoker);
  if (tag === "span") made.role = "img";
  made.dataset.card = card;
  return made;
}

export function meldElement(cards, tag) {
  const ariaLabel = cards.map(spoken).join(", ");
  return element(tag, { className: "meld", ariaLabel }, ...cards.map((card) => cardElement(card)));
}

/** A row of overlapping cards, which tightens and then wraps as it fills. */
export function fan(kind, cards) {
  const row = make("span.fan", ...cards);
  row.style.setProperty("--gaps", Math.max(cards.length - 1, 1));
  return element("span", { className: `spread ${kind}` }, row);
}
