// The list of saved matches.

import { byId, element, make } from "./dom.js";

export const reviewOf = (name) => `/review#${name}/0?seat=0&review`;

/** A saved match's name starts with the time at which it began. Any other name gives nothing. */
export function begunAt(name) {
  const digits = name.match(/^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)/);
  if (!digits) return "";
  const [, year, month, day, hour, minute] = digits.map(Number);
  const time = new Date(year, month - 1, day, hour, minute);
  return time.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

function standing({ over, winners, deals }) {
  if (!over) return `Deal ${deals + 1}`;
  if (!winners.length) return "Cut off";
  return winners.includes(0) ? "Won" : "Lost";
}

function row(match) {
  const { name, opponents, rules, over } = match;
  const [own, ...others] = match.totals;
  const company = [...new Set(opponents)].map((agent) => {
    const seats = opponents.filter((one) => one === agent).length;
    return seats > 1 ? `${seats} × ${agent}` : agent;
  });
  const about = element(
    "a",
    { href: `#${name}`, className: "about" },
    make("b", `With ${company.join(", ")}`),
    make("small", `${begunAt(name)} · ${rules}`),
  );
  const score = element(
    "span",
    { className: "score", title: "Your total, and the best of the others" },
    make("b", `${own} : ${Math.max(...others)}`),
    make("small", standing(match)),
  );
  const onward = { className: "button", href: over ? reviewOf(name) : `#${name}` };
  return make("li", about, score, element("a", onward, over ? "Review" : "Play on"));
}

/** Without `matches`, the server has not said which there are. */
export function drawSaved(matches) {
  if (!matches) return byId("saved").replaceChildren();
  const none = make("li", make("small", "None yet. Every match is saved after each move."));
  byId("saved").replaceChildren(...(matches.length ? matches.map(row) : [none]));
}
