// The score sheet, the log of moves, and an agent's advice.

import { withSymbols } from "./cards.js";
import { byId, element, headedTable, make, signed, tableRow } from "./dom.js";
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

export function lastMove(state, { seat, kind, cards } = state.log.at(-1) ?? {}) {
  if (!kind) return "The cards are dealt";
  return `${nameOf(state, seat)} ${VERBS[kind]} ${withSymbols(cards.join(" "))}`.trim();
}

/** A column for each side and a row for each deal, whose name leads to how it ended. */
function scoreSheet(state, onDeal) {
  const names = state.sides.map((seats) => seats.map((seat) => nameOf(state, seat)).join(" & "));
  const firstSeats = state.sides.map(([seat]) => seat);
  const deals = state.sheet.map(({ scores }, place) => {
    const deal = place + 1;
    const link = { className: "link", title: "Show how it ended", onclick: () => onDeal(deal) };
    const name = element("button", link, make("span.noun", "Deal "), deal);
    const cells = firstSeats.map((seat) => signed(scores[seat]));
    return tableRow("td", name, cells);
  });
  const sums = firstSeats.map((seat) => state.seats[seat].total);
  const totals = tableRow("td", make("span.noun", "Total"), sums);
  totals.className = "totals";
  const before = firstSeats.map((seat, side) =>
    state.sheet.reduce((left, { scores }) => left - scores[seat], sums[side]),
  );
  const earlier = before.some(Boolean) ? [tableRow("td", make("span.noun", "Earlier"), before)] : [];
  return headedTable(names, [...earlier, ...deals, totals]);
}

export function drawPanels(state, onDeal) {
  byId("sheet").replaceChildren(scoreSheet(state, onDeal));
  const unlisted = state.turn - state.log.length;
  const lines = state.log.flatMap((entry, place) => {
    const line = make("li", lastMove(state, entry));
    const deal = state.sheet.find(({ ended }) => ended === unlisted + place + 1);
    return deal ? [line, make("li.ending", deal.why)] : [line];
  });
  byId("log").replaceChildren(...lines.reverse());
}

export const cautions = (text) => (text ? [make("p.caution", text)] : []);

/** A move in words, with the rest of its turn. */
export const lineOf = ({ words, then = [] }) => withSymbols([words, ...then].join(", then "));

export function drawAdvice(advice, { withValue = false } = {}) {
  if (!advice || advice.error) return byId("advice").replaceChildren(...cautions(advice?.error));
  const chances = advice.likely.map((move) =>
    make(
      "label.chance",
      lineOf(move),
      element("progress", { value: move.chance }),
      make("span", `${Math.round(100 * move.chance)}%`),
    ),
  );
  const hasValue = withValue && advice.value !== null;
  const value = hasValue ? `Value estimate ${signed(advice.value, 2)}, in training reward` : "";
  byId("advice").replaceChildren(
    make("h2", `${advice.agent} would`),
    make("p.choice", lineOf(advice)),
    ...chances,
    make("small", value),
    ...cautions(advice.caution),
  );
}
