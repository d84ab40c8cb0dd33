// A match's review: waiting for it, each seat's loss, and the list of mistakes.

import { ask, byId, element, headedTable, make, signed, tableRow } from "./dom.js";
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
  const points = (digits) => `${signed(-cost, digits)} ± ${error.toFixed(digits)} points`;
  return is_mistake ? `Mistake: ${points(0)}` : points(1);
}

/** The points that each seat lost a decision, in all and in each kind of move. */
function lossTable({ seats }, labels) {
  const kinds = Object.keys(KINDS).filter((kind) => seats.some(({ by_kind }) => kind in by_kind));
  const figure = (loss) => loss?.loss_per_decision.toFixed(1) ?? "";
  const headings = ["all moves", ...kinds.map((kind) => KINDS[kind])];
  const rows = seats.map((loss) => {
    const name = element("span", { title: labels[loss.seat] }, labels[loss.seat]);
    return tableRow("td", name, [loss, ...kinds.map((kind) => loss.by_kind[kind])].map(figure));
  });
  return headedTable(headings, rows);
}

export function drawReview(review, mistakes, labels, goTo) {
  if (!review || review.error) return byId("losses").replaceChildren(...cautions(review?.error));
  const worstFirst = [...mistakes].sort((one, other) => other.cost - one.cost);
  const rows = worstFirst.map(({ step, deal, seat, cost, played }) => {
    const button = element(
      "button",
      { onclick: () => goTo(step) },
      make("b", signed(-cost)),
      make("span", lineOf(played)),
      make("small", `${labels[seat]}, deal ${deal}`),
    );
    button.dataset.step = step;
    return make("li", button);
  });
  const count = rows.length;
  byId("losses").replaceChildren(
    make("h2", "Points lost a decision"),
    lossTable(review, labels),
    make("h2", count ? `Mistakes: ${count}, the worst first` : "No mistakes were found"),
    element("ol", { id: "mistakes" }, ...rows),
    ...cautions(review.caution),
  );
}
