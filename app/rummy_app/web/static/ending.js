// A deal's end: the table as the last move left it, and how the scores came about.

import { byId, element, make } from "./dom.js";
import { lastMove } from "./panels.js";
import { among, drawTable, nameOf } from "./table.js";

function outcome(state) {
  const names = state.winners.map((seat) => nameOf(state, seat));
  if (!names.length) return "The match reached its limit of deals: nobody wins";
  const { total } = state.seats[state.winners[0]];
  return `${names.length > 1 ? "Winners" : "Winner"}: ${names.join(" and ")}, with ${total} points`;
}

function markLastMove({ pile, melds }, { kind, cards, meld }) {
  const landed = kind === "discard" ? pile.slice(-1) : among(melds[meld]?.children ?? [], cards);
  for (const card of landed) card.classList.add("new");
}

export function drawEnding(end, near, layout) {
  markLastMove(drawTable(end, near, { ...layout, tag: "span" }), end.log.at(-1));
  const title = `Deal ${end.sheet.length} is over`;
  const why = element("span", { id: "summary-why" }, end.sheet.at(-1).why);
  const move = element("span", { id: "summary-move" }, `Last move: ${lastMove(end)}.`);
  const summary = byId("summary");
  summary.replaceChildren(
    element("h2", { id: "summary-title" }, end.over ? `${title}. ${outcome(end)}` : title),
    make("p", why, " ", move),
  );
  if (end.notes.length) summary.append(element("p", { id: "summary-notes" }, end.notes.join(" ")));
  showSummary(true);
}

/** The summary stands in place of the status line, unless that holds a refusal. */
export function showSummary(isShown) {
  byId("summary").hidden = !isShown;
  byId("status").hidden = isShown && !byId("status").matches(".refusal");
}
