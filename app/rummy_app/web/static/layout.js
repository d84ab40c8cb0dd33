// The cards of a real table as they are being set out, and what the server is told of them.

const asHeld = (card) => card.slice(0, 2);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Seat 0 asks. Its `cards` are its hand; another seat's are those that it was seen to take. */
export class Layout {
  seats = [];
  pile = [];
  melds = [];
  thrown = []; // what seat 0 has discarded in this deal
  phase = "draw";
  duty = ""; // such as `owed 7H` or `barred 7H`
  discarder = 0;
  #dealt;

  /** From `toJSON`, as the address holds it. Anything else is left out. */
  static from(stored) {
    const cards = (text) => String(text ?? "").match(/(JK=)?[2-9TJQKA][CDHS]|JK/g) ?? [];
    const list = (value) => (Array.isArray(value) ? value : []);
    const number = (value, most) => Math.min(Math.max(Math.trunc(value) || 0, -most), most);
    const duty = ["owed", "barred"].find((key) => stored[key]);
    return Object.assign(new Layout(), {
      seats: list(stored.hands).map((hand, seat) => ({
        cards: cards(seat ? stored.known?.[seat] : hand),
        size: Math.abs(number(hand, 104)),
        total: number(stored.totals?.[seat], 1e8),
        melded: number(stored.melded?.[seat], 1e4),
      })),
      pile: cards(stored.pile),
      melds: list(stored.melds).map(cards),
      thrown: cards(stored.thrown?.[0]),
      phase: stored.phase ?? "draw",
      duty: duty ? `${duty} ${stored[duty]}` : "",
      discarder: stored.discarder ?? 0,
    });
  }

  /** A position, in the form that `rummy advise` takes. */
  toJSON() {
    const position = {
      hands: this.seats.map(({ cards, size }, seat) => (seat ? size : cards.join(" "))),
      known: this.seats.map(({ cards }, seat) => (seat ? cards.join(" ") : "")),
      thrown: this.seats.map((_, seat) => (seat ? "" : this.thrown.join(" "))),
      pile: this.pile.join(" "),
      melds: this.melds.filter((meld) => meld.length).map((meld) => meld.join(" ")),
      totals: this.seats.map(({ total }) => total),
      melded: this.seats.map(({ melded }) => melded),
      phase: this.phase,
    };
    const [duty, card] = this.duty.split(" ");
    if (this.phase === "play" && card) position[duty] = card;
    if (this.phase === "call") position.discarder = this.discarder;
    return position;
  }

  /** Seat the players. A hand that still has the size that was dealt follows the rules. */
  seat({ players, hand_size: size }) {
    for (const seat of this.seats.filter((one) => one.size === this.#dealt))
      seat.size = Math.max(size, seat.cards.length);
    this.#dealt = size;
    this.seats = Array.from(
      { length: players },
      (_, seat) => this.seats[seat] ?? { cards: [], size, total: 0, melded: 0 },
    );
  }

  get hand() {
    return this.seats[0].cards;
  }

  /** Say whether seat 0 has discarded this card, wherever it lies now. */
  markThrown(card, isThrown) {
    this.thrown = this.thrown.filter((one) => one !== card);
    if (isThrown) this.thrown.push(card);
  }

  /** Every list that cards can be put in. */
  get places() {
    return [...this.seats.map(({ cards }) => cards), this.pile, ...this.melds];
  }

  copiesLeft(card, pack) {
    const copies = pack.filter((one) => one === card).length;
    return copies - this.places.flat().filter((one) => asHeld(one) === card).length;
  }

  stockSize(pack) {
    const hidden = sum(this.seats.slice(1).map(({ cards, size }) => size - cards.length));
    return pack.length - this.places.flat().length - hidden;
  }

  /** Add a card to a place. One that the pack has run out of moves there, or all of it leaves. */
  put(card, place, pack) {
    const isCopy = (one) => asHeld(one) === asHeld(card);
    const holds = (cards) => cards.some(isCopy);
    if (this.copiesLeft(asHeld(card), pack) <= 0) {
      const others = place.filter((one) => one !== card);
      if (others.length < place.length) return place.splice(0, place.length, ...others);
      const source = holds(place) ? place : this.places.find(holds);
      source.splice(source.findIndex(isCopy), 1);
    }
    place.push(card);
    for (const seat of this.seats) seat.size = Math.max(seat.size, seat.cards.length);
  }
}
