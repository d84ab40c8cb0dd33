// Drawing the table, for playing and for replays.

import { cardElement, fan, meldElement, sorted, withSymbols } from "./cards.js";
import { byId, capitalised, counted, element, make } from "./dom.js";

export const nameOf = (state, seat) => state.seats[seat].label;

export function say(text, isRefusal = false) {
  byId("status").textContent = withSymbols(text);
  byId("status").classList.toggle("refusal", isRefusal);
}

export const refuse = (reason) => say(capitalised(reason), true);

/** In partnerships, a mark that the two seats of a side share. */
function sideMarks(state, seat, near) {
  const { side } = state.seats[seat];
  if (state.sides[side].length < 2) return [];
  const isPartner = seat !== near && state.sides[side].includes(near);
  const text = isPartner ? "Partner" : `Side ${"ABCD"[side]}`;
  return [element("span", { className: `side side-${side}` }, text)];
}

function nameplate(state, seat, near) {
  const { hand, melded, total } = state.seats[seat];
  const [name, sum] = [nameOf(state, seat), state.sums?.[seat]];
  const standing = `${counted(hand.length, "card")} · ${counted(melded, "point")} tabled`;
  return make(
    "div.nameplate",
    element("b", { title: name }, name),
    element("span", { className: "total", title: "Total" }, total),
    ...sideMarks(state, seat, near),
    element("small", { className: sum ? "sum" : "" }, sum ?? standing),
  );
}

function seatPanel(state, seat, near, cards) {
  const spread = fan(seat === near ? "hand" : "small", cards);
  if (seat === near) spread.id = "hand";
  const className = `seat ${seat === near ? "near" : "rival"}`;
  const panel = element("section", { className }, nameplate(state, seat, near), spread);
  const marked = state.phase === "over" ? state.winners : [state.to_move];
  panel.classList.toggle("to-move", marked.includes(seat));
  return panel;
}

export function drawHeading(title, rules) {
  byId("heading").replaceChildren(title, make("span.wide", ` (${rules})`));
}

const labelled = (label, name, content) => make(`section.${name}`, make("h2", label), content);

/** The pile's section of the felt, with room for that many cards. */
export function pileSection(label, cards, room) {
  const spread = fan("pile", cards);
  spread.id = "pile";
  const section = labelled(label, "discards", spread);
  section.style.setProperty("--count", room);
  return section;
}

/** Lay out the parts of a table that has been drawn, or of one that is being set out. */
export function drawFelt({ rivals, stock, stockLabel, discards, meldsLabel, melds, near }) {
  stock.id = "stock";
  const centre = make(
    "div.centre",
    labelled(stockLabel, "stock", stock),
    discards,
    labelled(meldsLabel, "tabled", element("div", { id: "melds" }, ...melds)),
  );
  byId("felt").replaceChildren(element("div", { id: "rivals" }, ...rivals), centre);
  byId("near").replaceChildren(near);
  fitFelt();
}

const FITS = [1.25, 1, 0.9, 0.8, 0.7];

/** Make the cards on the felt as large as lets them all show, once the page around it is drawn. */
function fitFelt() {
  const felt = byId("felt");
  requestAnimationFrame(() => {
    for (const fit of FITS.slice(felt.clientWidth > 900 ? 0 : 1)) {
      felt.style.setProperty("--fit", fit);
      if (felt.scrollHeight <= felt.clientHeight) return;
    }
  });
}
window.addEventListener("resize", fitFelt);

/**
 * Draw the table with seat `near` at the bottom, and return the parts that can be used.
 * `places` lists the melds in the order in which they lie, if not by age.
 */
export function drawTable(state, near, { byRank = false, tag = "span", places = [] } = {}) {
  const stock = cardElement(null, tag);
  stock.ariaLabel = "stock";
  stock.classList.toggle("empty", state.stock_size === 0);
  const pile = state.pile.map((card) => cardElement(card, tag));
  const hands = state.seats.map(({ hand }, seat) => {
    if (seat === near) return sorted(hand, byRank).map((card) => cardElement(card, tag));
    return sorted(hand).map((card) => cardElement(card));
  });
  const melds = state.melds.map(({ cards }) => meldElement(cards, tag));
  for (const meld of melds) meld.ariaLabel = `meld of ${meld.ariaLabel}`;
  if (state.phase === "play") {
    among(hands[state.to_move], [state.owed])[0]?.classList.add("owed");
    among(hands[state.to_move], [state.barred])[0]?.classList.add("barred");
  }

  const others = state.seats.slice(1).map((_, step) => (near + 1 + step) % state.seats.length);
  const pileLabel = [`Pile ${pile.length}`, state.idleness].filter(Boolean).join(" · ");
  drawFelt({
    rivals: others.map((seat) => seatPanel(state, seat, near, hands[seat])),
    stock,
    stockLabel: `Stock ${state.stock_size}`,
    discards: pileSection(pileLabel, pile, pile.length),
    meldsLabel: melds.length ? "Melds" : "No melds yet",
    melds: melds.map((_, place) => melds[places[place] ?? place]),
    near: seatPanel(state, near, near, hands[near]),
  });
  drawHeading(state.heading, state.rules);
  return { stock, pile, hands, melds };
}

/** An element for each of the cards that is among them. Twins get one each. */
export function among(elements, cards) {
  const left = [...elements];
  return cards.flatMap((card) => {
    const place = left.findIndex((one) => one.dataset.card === card);
    return place < 0 ? [] : left.splice(place, 1);
  });
}

/** Give a class to just the parts of the table that a seat's move uses; with no move, to none. */
export function markMove(parts, seat, move, className) {
  for (const part of document.querySelectorAll(`:is(.card, .meld).${className}`))
    part.classList.remove(className);
  if (!move) return;
  const used = [
    move.kind === "draw" && parts.stock,
    ...parts.pile.slice(parts.pile.length - move.from_pile),
    ...among(parts.hands[seat], move.from_hand),
    parts.melds[move.onto],
  ];
  for (const part of used) if (part) part.classList.add(className);
}
