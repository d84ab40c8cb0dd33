// Drawing the table, for playing and for replays.

import { cardElement, fan, meldElement, sorted } from "./cards.js";
import { byId, element } from "./dom.js";

export const nameOf = (state, seat) => state.seats[seat].label;

export function outcome(state) {
  const names = state.winners.map((seat) => nameOf(state, seat));
  if (!names.length) return "Cut off: nobody wins";
  return `${names.length > 1 ? "Winners" : "Winner"}: ${names.join(" and ")}`;
}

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
  const name = nameOf(state, seat);
  return element(
    "div",
    { className: "nameplate" },
    element("b", { title: name }, name),
    element("span", { className: "total", title: "Total" }, total),
    ...sideMarks(state, seat, near),
    element("small", {}, `${hand.length} held, ${melded} melded`),
  );
}

function seatPanel(state, seat, near, cards) {
  const className = `seat ${seat === near ? "near" : "rival"}`;
  const panel = element("section", { className }, nameplate(state, seat, near), cards);
  const marked = state.phase === "over" ? state.winners : [state.to_move];
  panel.classList.toggle("to-move", marked.includes(seat));
  return panel;
}

function rivals(state, near) {
  const count = state.seats.length;
  const panels = Array.from({ length: count - 1 }, (_, step) => {
    const seat = (near + 1 + step) % count;
    const cards = sorted(state.seats[seat].hand, false).map((card) => cardElement(card));
    return seatPanel(state, seat, near, fan("small", cards));
  });
  return element("div", { id: "rivals" }, ...panels);
}

function labelled(label, className, content) {
  return element("section", { className }, element("h2", {}, label), content);
}

// Announcements are heard only from an element that stays on the page.
const status = element("p", { id: "status", role: "status" });

export function say(text, isRefusal = false) {
  status.textContent = text;
  status.classList.toggle("refusal", isRefusal);
}

/** Draw the table with seat `near` at the bottom, and return the parts that can be used. */
export function drawTable(state, near, { byRank = false, tag = "span" } = {}) {
  const stock = Object.assign(cardElement(null, tag), { id: "stock", ariaLabel: "stock" });
  stock.classList.toggle("empty", state.stock_size === 0);
  const pile = state.pile.map((card) => cardElement(card, tag));
  const hand = sorted(state.seats[near].hand, byRank).map((card) => cardElement(card, tag));
  const melds = state.melds.map(({ cards }) => meldElement(cards, tag));
  for (const meld of melds) meld.ariaLabel = `meld of ${meld.ariaLabel}`;
  if (near === state.to_move) {
    hand.find((card) => card.dataset.card === state.owed)?.classList.add("owed");
  }

  const pileLabel = [`Pile ${pile.length}`, state.idleness].filter(Boolean).join(" · ");

  const table = byId("table");
  if (!status.isConnected) table.replaceChildren(element("div"), status, element("div"));
  table.firstChild.replaceChildren(
    rivals(state, near),
    element(
      "div",
      { className: "centre" },
      labelled(`Stock ${state.stock_size}`, "stock", stock),
      labelled(pileLabel, "discards", Object.assign(fan("pile", pile), { id: "pile" })),
    ),
    labelled(melds.length ? "Melds" : "No melds yet", "", element("div", { id: "melds" }, ...melds)),
  );
  const own = Object.assign(fan("hand", hand), { id: "hand" });
  table.lastChild.replaceChildren(seatPanel(state, near, near, own));
  byId("heading").textContent = `${state.heading} (${state.rules})`;
  return { stock, pile, hand, melds };
}
