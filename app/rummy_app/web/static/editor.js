// Drawing a layout as places that take cards, and the pack from which they are clicked.

import { JOKER, PACK, cardElement, fan, sorted, sortedMeld } from "./cards.js";
import { byId, counted, element, make } from "./dom.js";
import { drawFelt, pileSection } from "./table.js";

const faces = (cards) => cards.map((card) => cardElement(card));
const nameplate = (name, detail) => make("div.nameplate", make("b", name), detail);

export function seatName(seat, { partner, players }) {
  if (seat === 0) return "You";
  if (seat === partner) return "Your partner";
  return players > 2 ? `Opponent ${seat}` : "Opponent";
}

/** The number of another seat's cards, between buttons that change it. */
function sizeStepper(seat, number, onChange) {
  const button = (text, by, name, ariaLabel) => {
    const onclick = (event) => {
      event.stopPropagation();
      seat.size = Math.max(seat.size + by, seat.cards.length, 1);
      onChange();
    };
    return element("button", { id: `${name}-${number}`, ariaLabel, onclick }, text);
  };
  const fewer = button("−", -1, "fewer", "Fewer cards");
  const more = button("+", 1, "more", "More cards");
  return make("span.stepper", fewer, counted(seat.size, "card"), more);
}

/** Its buttons are made anew only when the pack changes, since they are slow to lay out. */
function drawPack(layout, pack, onCard) {
  const deck = byId("deck");
  const cards = [...PACK, JOKER].filter((card) => pack.includes(card));
  const shown = [...deck.children].map((button) => button.dataset.card);
  if (shown.join() !== cards.join())
    deck.replaceChildren(...cards.map((card) => cardElement(card, "button")));
  for (const button of deck.children) {
    const { card } = button.dataset;
    button.id = `pack-${card}`;
    button.onclick = () => onCard(card);
    button.classList.toggle("used", layout.copiesLeft(card, pack) <= 0);
  }
}

/**
 * `open` is the list of the layout that takes the next card. The handlers are `onOpen(list)`,
 * `onCard(card)` for the pack, and `onChange()`. Returns the parts that a move can be marked on.
 */
export function drawEditor(layout, table, open, { onOpen, onCard, onChange }) {
  const pile = faces(layout.pile);

  /** A click opens a place. In the open one, it takes away a card that is not being advised. */
  const place = (made, list, name) => {
    made.classList.add("place");
    made.classList.toggle("open", list === open);
    const labels = { ariaLabel: `Put cards in ${name}`, ariaPressed: list === open };
    made.append(element("button", { className: "opener", id: `open-${name}`, ...labels }));
    made.onclick = ({ target }) => {
      const card = target.closest("[data-card]");
      if (list !== open) return onOpen(list);
      if (!card || card.matches(".better")) return;
      // Only the pile is shown in its own order, and only there does it matter which twin goes.
      list.splice(list === layout.pile ? pile.indexOf(card) : list.indexOf(card.dataset.card), 1);
      onChange();
    };
    return made;
  };

  const rivals = layout.seats.slice(1).map((seat, step) => {
    const number = step + 1;
    const plate = nameplate(seatName(number, table), sizeStepper(seat, number, onChange));
    const faceDown = Array(Math.max(seat.size - seat.cards.length, 0)).fill(null);
    const spread = fan("small", faces([...sorted(seat.cards), ...faceDown]));
    return place(make("section.seat.rival", plate, spread), seat.cards, `seat-${number}`);
  });
  const melds = layout.melds.map((cards, number) => {
    if (!cards.length) return place(make("div.meld.unmade", "+ Meld"), cards, "new-meld");
    return place(make("div.meld", ...faces(sortedMeld(cards))), cards, `meld-${number + 1}`);
  });
  const stock = cardElement(null);
  const left = layout.stockSize(table.pack);
  stock.classList.toggle("empty", left <= 0);
  const hand = faces(sorted(layout.hand));
  const spread = fan("hand", hand);
  spread.id = "hand";
  const plate = nameplate("Your hand", make("small", counted(hand.length, "card")));
  drawFelt({
    rivals,
    stock,
    stockLabel: left < 0 ? `${counted(-left, "card")} too many` : `Stock ${left}`,
    discards: place(pileSection("Pile, oldest first", pile, pile.length + 1), layout.pile, "pile"),
    meldsLabel: "Melds",
    melds,
    near: place(make("section.seat.near", plate, spread), layout.hand, "hand"),
  });
  drawPack(layout, table.pack, onCard);
  return { stock, pile, hands: [hand], melds };
}
