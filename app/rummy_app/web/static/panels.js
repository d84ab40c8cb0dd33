// The score sheet, the log of moves, and an agent's advice.

import { withSymbols } from "./cards.js";
import { byId, element } from "./dom.js";
import { nameOf } from "./table.js";

const VERBS = {
  draw: "drew",
  take: "took",
  meld: "melded",
  layoff: "laid off",
  discard: "discarded",
  pass: "passed",
  call: "called Rummy on",
  pile_call: "called on the pile and took",
};
const signed = (number) => (number > 0 ? `+${number}` : String(number));

export function told(state, { seat, kind, cards }) {
  return `${nameOf(state, seat)} ${VERBS[kind]} ${withSymbols(cards.join(" "))}`.trim();
}

/** The deal that ended with the move of this number, if one did. */
export const dealEndedBy = (state, turn) => state.sheet.find(({ ended }) => ended === turn);

/** A row for each side, with its total and then each deal from `firstDeal` on, latest first. */
export function scoreSheet(state, firstDeal = 0) {
  const deals = [...state.sheet.entries()].slice(firstDeal).reverse();
  const row = (tag, name, cells) =>
    element(
      "tr",
      {},
      element("th", { title: name }, name),
      ...cells.map((cell) => element(tag, {}, cell)),
    );
  return element(
    "table",
    {},
    row("th", "", ["Total", ...deals.map(([deal]) => `Deal ${deal + 1}`)]),
    ...state.sides.map((seats) => {
      const scores = deals.map(([, deal]) => signed(deal.scores[seats[0]]));
      const names = seats.map((seat) => nameOf(state, seat)).join(" &\n");
      return row("td", names, [state.seats[seats[0]].total, ...scores]);
    }),
  );
}

export function drawPanels(state) {
  byId("sheet").replaceChildren(scoreSheet(state));
  const lines = state.log.flatMap((entry, place) => {
    const line = element("li", {}, told(state, entry));
    const deal = dealEndedBy(state, state.turn - state.log.length + place + 1);
    return deal ? [line, element("li", { className: "ending" }, deal.why)] : [line];
  });
  byId("log").replaceChildren(...lines.reverse());
}

export function drawAdvice(advice) {
  if (!advice || advice.error) {
    byId("advice").replaceChildren(...(advice ? [element("p", {}, advice.error)] : []));
    return;
  }
  const chances = advice.likely.map(({ move, chance }) =>
    element(
      "label",
      { className: "chance" },
      withSymbols(move),
      element("progress", { value: chance }),
      element("span", {}, `${Math.round(100 * chance)}%`),
    ),
  );
  const value = advice.value === null ? "" : `Value estimate ${signed(advice.value.toFixed(2))}`;
  byId("advice").replaceChildren(
    element("h2", {}, `${advice.agent} would play`),
    element("p", { className: "choice" }, withSymbols(advice.move)),
    ...chances,
    element("small", {}, value),
  );
}
