// Drawing the table, for playing and for replays.

import { cardElement, fan, sorted, spoken } from "./cards.js";
import { byId, element } from "./dom.js";

/** A seat's name, numbered if another seat has the same. */
export function nameOf(state, seat) {
  const name = state.seats[seat].name;
  return state.seats.filter((other) => other.name === name).length > 1 ? `${name} #${seat}` : name;
}

function nameplate(state, seat) {
  const { hand, melded, total } = state.seats[seat];
  const name = nameOf(state, seat);
  return element(
    "div",
    { className: "nameplate" },
    element("b", { title: name }, name),
    element("span", { className: "total", title: "Total" }, total),
    element("small", {}, `${hand.length} held, ${melded} melded`),
  );
}

function seatPanel(state, seat, kind, cards) {
  const panel = element("section", { className: `seat ${kind}` }, nameplate(state, seat), cards);
  panel.classList.toggle("to-move", seat === (state.phase === "over" ? state.winner : state.to_move));
  return panel;
}

function rivals(state, near) {
  const count = state.seats.length;
  const panels = Array.from({ length: count - 1 }, (_, step) => {
    const seat = (near + 1 + step) % count;
    const cards = sorted(state.seats[seat].hand, false).map((card) => cardElement(card));
    return seatPanel(state, seat, "rival", fan("small", cards));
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
  const melds = state.melds.map(({ cards }) => {
    const ariaLabel = `meld of ${cards.map(spoken).join(", ")}`;
    return element(tag, { className: "meld", ariaLabel }, ...cards.map((card) => cardElement(card)));
  });
  if (near === state.to_move) {
    hand.find((card) => card.dataset.card === state.owed)?.classList.add("owed");
  }

  const table = byId("table");
  if (!status.isConnected) table.replaceChildren(element("div"), status, element("div"));
  table.firstChild.replaceChildren(
    rivals(state, near),
    element(
      "div",
      { className: "centre" },
      labelled(`Stock ${state.stock_size}`, "stock", stock),
      labelled(`Pile ${pile.length}`, "discards", Object.assign(fan("pile", pile), { id: "pile" })),
    ),
    labelled(melds.length ? "Melds" : "No melds yet", "", element("div", { id: "melds" }, ...melds)),
  );
  const own = Object.assign(fan("hand", hand), { id: "hand" });
  table.lastChild.replaceChildren(seatPanel(state, near, "near", own));
  byId("heading").textContent = `${state.heading} (${state.rules})`;
  return { stock, pile, hand, melds };
}
