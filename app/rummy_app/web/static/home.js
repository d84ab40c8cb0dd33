// The list of saved matches.

import { byId, element } from "./dom.js";

export const reviewOf = (name) => `/review#${name}/0?seat=0&review`;

/** A match's name starts with the time at which it began. */
export function begunAt(name) {
  const [year, month, ...rest] = name
    .match(/^(....)(..)(..)-(..)(..)/)
    .slice(1)
    .map(Number);
  return new Date(year, month - 1, ...rest).toLocaleString("en-GB", {
    dateStyle: "medium",
    timeStyle: "short",
  });
}

function standing({ over, winners, deals }) {
  if (!over) return `Deal ${deals + 1}`;
  return winners.includes(0) ? "Won" : winners.length ? "Lost" : "Cut off";
}

function row(match) {
  const {
    name,
    opponents,
    rules,
    totals: [own, ...others],
    over,
  } = match;
  const company = [...new Set(opponents)].map((agent) => {
    const seats = opponents.filter((one) => one === agent).length;
    return seats > 1 ? `${seats} × ${agent}` : agent;
  });
  const about = element(
    "a",
    { href: `#${name}`, className: "about" },
    element("b", {}, `With ${company.join(", ")}`),
    element("small", {}, `${begunAt(name)} · ${rules}`),
  );
  const score = element(
    "span",
    { className: "score", title: "Your total, and the best of the others" },
    element("b", {}, `${own} : ${Math.max(...others)}`),
    element("small", {}, standing(match)),
  );
  const onward = { className: "button", href: over ? reviewOf(name) : `#${name}` };
  return element("li", {}, about, score, element("a", onward, over ? "Review" : "Play on"));
}

export function drawSaved(matches) {
  const none = element(
    "li",
    {},
    element("small", {}, "None yet. Every match is saved after each move."),
  );
  byId("saved").replaceChildren(...(matches.length ? matches.map(row) : [none]));
}
