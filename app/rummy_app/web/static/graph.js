// The graph of a match: each side's points after every move, the deals, and the mistakes.

import { byId, element, make } from "./dom.js";
import { lineOf } from "./panels.js";

const FRAME = {
  viewBox: "0 0 100 100",
  preserveAspectRatio: "none",
  role: "img",
  "aria-label": "Points after each move",
};

function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function withVariables(made, properties) {
  for (const [name, value] of Object.entries(properties))
    made.style.setProperty(`--${name}`, value);
  return made;
}

/** The step at which each deal begins. */
export const dealStarts = ({ ends, over }) => [0, ...(over ? ends.slice(0, -1) : ends)];

/** `goTo` is called with the step of a deal or a mistake that is clicked. */
export function drawGraph(course, mistakes, goTo) {
  const { points, sides, labels, target, ends } = course;
  const last = points[0].length - 1;
  const low = points.flat().reduce((one, other) => Math.min(one, other), 0);
  const high = points.flat().reduce((one, other) => Math.max(one, other), target);
  const x = (step) => (100 * step) / Math.max(last, 1);
  const y = (value) => (100 * (high - value)) / (high - low);

  const lines = points.map((values, side) =>
    svg("path", {
      class: `side-${side}`,
      d: `M${values.map((value, step) => `${x(step)},${y(value)}`).join("L")}`,
    }),
  );
  const dealEnds = ends.map((step) => `M${x(step)},0V100`).join("");
  const grid = svg("path", { d: `M0,${y(0)}H100${dealEnds}` });
  const goal = svg("path", { class: "target", d: `M0,${y(target)}H100` });
  byId("graph").replaceChildren(svg("svg", FRAME, grid, goal, ...lines));

  const names = sides.map((seats, side) =>
    element("span", { className: `side-${side}` }, seats.map((seat) => labels[seat]).join(" & ")),
  );
  const dots = mistakes.map(({ step, seat, cost, played }) => {
    const side = sides.findIndex((seats) => seats.includes(seat));
    const title = `${labels[seat]}: ${lineOf(played)} cost ${Math.round(cost)} points`;
    const dot = element("button", {
      className: `side-${side}`,
      title,
      ariaLabel: title,
      tabIndex: -1,
      onclick: () => goTo(step),
    });
    dot.dataset.step = step;
    const size = `${Math.min(5 + 1.3 * Math.sqrt(cost), 18)}px`;
    return withVariables(dot, { x: `${x(step)}%`, y: `${y(points[side][step])}%`, size });
  });
  byId("marks").replaceChildren(
    element("div", { id: "legend" }, `Points, to ${target}:`, ...names),
    ...dots,
  );

  const starts = dealStarts(course);
  const deals = starts.map((start, place) => {
    const jump = { ariaLabel: `Deal ${place + 1}`, onclick: () => goTo(start) };
    const button = element("button", jump, make("span.wide", "Deal "), place + 1);
    const end = starts[place + 1] ?? last;
    return withVariables(button, { moves: Math.max(end - start, 1) });
  });
  byId("deals").replaceChildren(...deals);
}

export function markPlace(step, deal) {
  for (const one of document.querySelectorAll("[data-step]"))
    one.ariaCurrent = Number(one.dataset.step) === step;
  const listed = document.querySelector("#mistakes [aria-current=true]");
  listed?.offsetParent.scrollTo({ top: listed.offsetTop - listed.offsetHeight });
  [...byId("deals").children].forEach((button, place) => (button.ariaCurrent = place + 1 === deal));
}
