// A match's review: waiting for it, each seat's loss, and the list of mistakes.

import { ask, byId, element, signed, tableRow } from "./dom.js";
import { cautions, lineOf } from "./panels.js";

const POLL_MS = 500;
const KINDS = {
  draw: "draws",
  take: "takes",
  meld: "melds",
  layoff: "lay-offs",
  discard: "discards",
  pass: "passes",
};

/** The finished review, or an `error`; or nothing, once it is no longer wanted. */
export async function fetchReview(game, agent, isWanted) {
  byId("progress").value = 0;
  for (;;) {
    const answer = await ask(`games/${game}/review`, { agent });
    if (!isWanted()) return;
    if (answer.error || answer.decisions) return answer;
    if (answer.done) byId("progress").value = answer.done / answer.total;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (!isWanted()) return;
  }
}

export function costOf({ cost, error, is_mistake }) {
  if (!cost) return "nothing better found";
  const digits = is_mistake ? 0 : 1;
  return `${is_mistake ? "Mistake: " : ""}${signed(-cost, digits)} ± ${error.toFixed(digits)} points`;
}

/** A column for each seat, with the points that it lost a decision in each kind of move. */
function lossTable({ seats }, labels) {
  const row = (name, cell) => tableRow("td", name, seats.map(cell));
  const kinds = Object.keys(KINDS).filter((kind) => seats.some(({ by_kind }) => kind in by_kind));
  return element(
    "table",
    { className: seats.length > 3 ? "crowded" : "" },
    tableRow(
      "th",
      "",
      seats.map(({ seat }) => element("span", { title: labels[seat] }, labels[seat])),
    ),
    Object.assign(
      row("all moves", (loss) => loss.loss_per_decision.toFixed(1)),
      { className: "totals" },
    ),
    ...kinds.map((kind) =>
      row(KINDS[kind], (loss) => loss.by_kind[kind]?.loss_per_decision.toFixed(1) ?? ""),
    ),
  );
}

export function drawReview(review, mistakes, labels, goTo) {
  if (!review || review.error) return byId("losses").replaceChildren(...cautions(review?.error));
  const worstFirst = [...mistakes].sort((one, other) => other.cost - one.cost);
  const rows = worstFirst.map(({ step, deal, seat, cost, played }) => {
    const parts = [element("b", {}, signed(-cost)), element("span", {}, lineOf(played))];
    const button = element(
      "button",
      { onclick: () => goTo(step) },
      ...parts,
      element("small", {}, `${labels[seat]}, deal ${deal}`),
    );
    button.dataset.step = step;
    return element("li", {}, button);
  });
  byId("losses").replaceChildren(
    element("h2", {}, "Points lost a decision"),
    lossTable(review, labels),
    element(
      "h2",
      {},
      rows.length ? `Mistakes: ${rows.length}, the worst first` : "No mistakes were found",
    ),
    element("ol", { id: "mistakes" }, ...rows),
    ...cautions(review.caution),
  );
}
