// Drawing a layout as places that take cards, and the pack from which they are clicked.

import { cardElement, fan, sorted, sortedMeld } from "./cards.js";
import { byId, counted, element } from "./dom.js";
import { JOKER } from "./layout.js";
import { fitFelt, labelled } from "./table.js";

const PACK = [..."CDSH"].flatMap((suit) => [..."A23456789TJQK"].map((rank) => rank + suit));

export function seatName(seat, { partner, players }) {
  if (!seat) return "You";
  return seat === partner ? "Your partner" : players > 2 ? `Opponent ${seat}` : "Opponent";
}

/**
 * `open` is the list of the layout that takes the next card. The handlers are `onOpen(list)`,
 * `onCard(card)` for the pack, and `onChange()`. Returns the parts that a move can be marked on.
 */
export function drawEditor(layout, table, open, { onOpen, onCard, onChange }) {
  /** A click opens a place. In the open one, it takes a card away. */
  const place = (made, list, name) => {
    made.classList.add("place");
    made.classList.toggle("open", list === open);
    made.append(
      element("button", {
        className: "opener",
        id: `open-${name}`,
        ariaLabel: `Put cards in ${name}`,
        ariaPressed: list === open,
      }),
    );
    made.onclick = ({ target }) => {
      const card = target.closest("[data-card]")?.dataset.card;
      if (list !== open) return onOpen(list);
      if (card) list.splice(list.lastIndexOf(card), 1);
      onChange();
    };
    return made;
  };
  const faces = (cards) => cards.map((card) => cardElement(card));

  const rivals = layout.seats.slice(1).map((seat, step) => {
    const stepper = (text, by) => {
      const properties = {
        id: `${by > 0 ? "more" : "fewer"}-${step + 1}`,
        ariaLabel: by > 0 ? "More cards" : "Fewer cards",
      };
      const onclick = (event) => {
        event.stopPropagation();
        seat.size = Math.max(seat.size + by, seat.cards.length, 1);
        onChange();
      };
      return element("button", { ...properties, onclick }, text);
    };
    const size = element(
      "span",
      { className: "stepper" },
      stepper("−", -1),
      counted(seat.size, "card"),
      stepper("+", 1),
    );
    const plate = element(
      "div",
      { className: "nameplate" },
      element("b", {}, seatName(step + 1, table)),
      size,
    );
    const cards = [...sorted(seat.cards), ...Array(Math.max(seat.size - seat.cards.length, 0))];
    return place(
      element("section", { className: "seat rival" }, plate, fan("small", faces(cards))),
      seat.cards,
      `seat-${step + 1}`,
    );
  });

  const [hand, pile] = [faces(sorted(layout.hand)), faces(layout.pile)];
  const stock = Object.assign(cardElement(null), { id: "stock" });
  const discards = labelled(
    "Pile, oldest first",
    "discards",
    Object.assign(fan("pile", pile), { id: "pile" }),
  );
  discards.style.setProperty("--count", pile.length + 1);
  const melds = layout.melds.map((cards, number) => {
    const made = element(
      "div",
      { className: cards.length ? "meld" : "meld unmade" },
      ...(cards.length ? faces(sortedMeld(cards)) : ["+ Meld"]),
    );
    return place(made, cards, cards.length ? `meld-${number + 1}` : "new-meld");
  });
  byId("felt").replaceChildren(
    element("div", { id: "rivals" }, ...rivals),
    element(
      "div",
      { className: "centre" },
      labelled(`Stock ${layout.stockSize(table.options)}`, "stock", stock),
      place(discards, layout.pile, "pile"),
      labelled("Melds", "tabled", element("div", { id: "melds" }, ...melds)),
    ),
  );
  const plate = element(
    "div",
    { className: "nameplate" },
    element("b", {}, "Your hand"),
    element("small", {}, counted(hand.length, "card")),
  );
  const own = element(
    "section",
    { className: "seat near" },
    plate,
    Object.assign(fan("hand", hand), { id: "hand" }),
  );
  byId("near").replaceChildren(place(own, layout.hand, "hand"));

  const pack = [...PACK, ...(table.options.jokers ? [JOKER] : [])].map((card) => {
    const made = Object.assign(cardElement(card, "button"), {
      id: `pack-${card}`,
      onclick: () => onCard(card),
    });
    made.classList.toggle("used", layout.copiesLeft(card, table.options) <= 0);
    return made;
  });
  byId("deck").replaceChildren(...pack);
  fitFelt();
  return { stock, pile, hands: [hand], melds };
}
