// Drawing the table, for playing and for replays.

import { cardElement, fan, meldElement, sorted, withSymbols } from "./cards.js";
import { byId, capitalised, counted, element } from "./dom.js";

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
  return element(
    "div",
    { className: "nameplate" },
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

export function labelled(label, className, content) {
  return element("section", { className }, element("h2", {}, label), content);
}

const FITS = [1.25, 1, 0.9, 0.8, 0.7];

/** Make the cards on the felt as large as lets them all show, once the page around it is drawn. */
export function fitFelt() {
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
  const stock = Object.assign(cardElement(null, tag), { id: "stock", ariaLabel: "stock" });
  stock.classList.toggle("empty", state.stock_size === 0);
  const pile = state.pile.map((card) => cardElement(card, tag));
  const hands = state.seats.map(({ hand }, seat) =>
    sorted(hand, byRank && seat === near).map((card) =>
      cardElement(card, seat === near ? tag : "span"),
    ),
  );
  const melds = state.melds.map(({ cards }) => meldElement(cards, tag));
  for (const meld of melds) meld.ariaLabel = `meld of ${meld.ariaLabel}`;
  for (const duty of state.phase === "play" ? ["owed", "barred"] : []) {
    if (state[duty]) among(hands[state.to_move], [state[duty]])[0]?.classList.add(duty);
  }

  const others = state.seats.slice(1).map((_, step) => (near + 1 + step) % state.seats.length);
  const pileLabel = [`Pile ${pile.length}`, state.idleness].filter(Boolean).join(" · ");
  const laidOut = melds.map((_, place) => melds[places[place] ?? place]);
  const discards = labelled(
    pileLabel,
    "discards",
    Object.assign(fan("pile", pile), { id: "pile" }),
  );
  discards.style.setProperty("--count", pile.length);
  byId("felt").replaceChildren(
    element(
      "div",
      { id: "rivals" },
      ...others.map((seat) => seatPanel(state, seat, near, hands[seat])),
    ),
    element(
      "div",
      { className: "centre" },
      labelled(`Stock ${state.stock_size}`, "stock", stock),
      discards,
      labelled(
        melds.length ? "Melds" : "No melds yet",
        "tabled",
        element("div", { id: "melds" }, ...laidOut),
      ),
    ),
  );
  byId("near").replaceChildren(seatPanel(state, near, near, hands[near]));
  byId("heading").replaceChildren(
    state.heading,
    element("span", { className: "wide" }, ` (${state.rules})`),
  );
  fitFelt();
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

/** Give a class to just those parts of the table that a seat's move uses; or, with no move, to none. */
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
