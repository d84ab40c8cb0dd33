// The score sheet, the log of moves, and an agent's advice.

import { withSymbols } from "./cards.js";
import { byId, element, signed, tableRow } from "./dom.js";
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
  const deals = state.sheet.map(({ scores }, place) => {
    const link = {
      className: "link",
      title: "Show how it ended",
      onclick: () => onDeal(place + 1),
    };
    const name = element(
      "button",
      link,
      element("span", { className: "noun" }, "Deal "),
      place + 1,
    );
    return tableRow(
      "td",
      name,
      state.sides.map(([seat]) => signed(scores[seat])),
    );
  });
  const totals = tableRow(
    "td",
    element("span", { className: "noun" }, "Total"),
    state.sides.map(([seat]) => state.seats[seat].total),
  );
  totals.className = "totals";
  const heading = tableRow(
    "th",
    "",
    names.map((name) => element("span", { title: name }, name)),
  );
  return element(
    "table",
    { className: names.length > 3 ? "crowded" : "" },
    heading,
    ...deals,
    totals,
  );
}

export function drawPanels(state, onDeal) {
  byId("sheet").replaceChildren(scoreSheet(state, onDeal));
  const lines = state.log.flatMap((entry, place) => {
    const line = element("li", {}, lastMove(state, entry));
    const deal = state.sheet.find(
      ({ ended }) => ended === state.turn - state.log.length + place + 1,
    );
    return deal ? [line, element("li", { className: "ending" }, deal.why)] : [line];
  });
  byId("log").replaceChildren(...lines.reverse());
}

export const cautions = (text) => (text ? [element("p", { className: "caution" }, text)] : []);

/** A move in words, with the rest of its turn. */
export const lineOf = ({ words, then = [] }) => withSymbols([words, ...then].join(", then "));

export function drawAdvice(advice, { withValue = false } = {}) {
  if (!advice || advice.error) return byId("advice").replaceChildren(...cautions(advice?.error));
  const chances = advice.likely.map((move) =>
    element(
      "label",
      { className: "chance" },
      lineOf(move),
      element("progress", { value: move.chance }),
      element("span", {}, `${Math.round(100 * move.chance)}%`),
    ),
  );
  const hasValue = withValue && advice.value !== null;
  byId("advice").replaceChildren(
    element("h2", {}, `${advice.agent} would`),
    element("p", { className: "choice" }, lineOf(advice)),
    ...chances,
    element(
      "small",
      {},
      hasValue ? `Value estimate ${signed(advice.value, 2)}, in training reward` : "",
    ),
    ...cautions(advice.caution),
  );
}
