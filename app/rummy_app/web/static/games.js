// The list of stored games. Its address holds the filter and the page.

import { ask, byId, element, fillOptions, make, showError } from "./dom.js";
import { begunAt } from "./home.js";

const FILTERS = ["report", "agent", "rival", "result"];
const RESULTS = { won: "won", lost: "lost", undecided: "no winner", forfeited: "forfeited" };

const wanted = () => new URLSearchParams(location.search);
const figure = (number) => number.toLocaleString("en-GB").replace("-", "−");

function resultOf({ seats, forfeiter, is_over }) {
  if (!is_over) return "unfinished";
  const winners = new Set(seats.filter((seat) => seat.has_won).map((seat) => seat.name));
  const result = winners.size ? `${[...winners].join(" and ")} won` : "nobody won";
  return forfeiter === null ? result : `${result}, as ${forfeiter} forfeited`;
}

function row(game) {
  const seats = game.seats.map(({ name, total, has_won }) =>
    make(has_won ? "span.winner" : "span", `${name} `, make("b", figure(total))),
  );
  const facts = [`Game ${game.number}: ${resultOf(game)}`, begunAt(game.file), game.rules];
  const replay = `/review#${game.number}`;
  const about = element(
    "a",
    { href: replay, className: "about" },
    make("span.seats", ...seats),
    make("small", facts.filter(Boolean).join(" · ")),
  );
  const review = element("a", { href: `${replay}?review`, className: "button" }, "Review");
  return make("li", about, review);
}

/** List `[value, label]` pairs, with the address's choice among them. */
function offer(id, choices) {
  const labels = choices.map(([, label]) => label);
  const values = choices.map(([value]) => value);
  fillOptions(byId(id), labels, values, wanted().get(id));
}

function drawFilter({ agents, reports, results }) {
  const agent = wanted().get("agent");
  const named = (names) => [["", "anyone"], ...names.map((name) => [name, name])];
  const kinds = Object.entries(RESULTS).slice(agent ? 0 : 2); // only an agent wins or loses
  const counted = kinds.map(([kind, label]) => [kind, `${label} (${figure(results[kind] ?? 0)})`]);
  const places = reports.map((place, at) => [at + 1, place]);
  offer("report", [[0, "all that are stored"], ...places]);
  offer("agent", named(agents));
  offer("rival", named(agents.filter((name) => name !== agent)));
  offer("result", [["", "any"], ...counted]);
  byId("report").parentElement.hidden = byId("to-report").hidden = !reports.length;
  byId("to-report").href = `/reports/${byId("report").selectedIndex || 1}`;
}

async function followAddress() {
  const address = location.search;
  const list = await ask(`games${address}`);
  if (address !== location.search) return;
  showError("home-error", list.error);
  if (list.error) return;
  sessionStorage.setItem("games", address); // for the way back from a replay
  drawFilter(list);
  byId("found").textContent = list.found === 1 ? "1 game" : `${figure(list.found)} games`;
  Object.assign(byId("page"), { value: list.page, max: list.pages });
  byId("pages").textContent = `of ${figure(list.pages)}`;
  byId("previous").disabled = list.page === 1;
  byId("following").disabled = list.page === list.pages;
  byId("saved").replaceChildren(...list.games.map(row));
}

function goTo(query) {
  history.pushState(null, "", `?${query}`);
  followAddress();
}

function turnTo(page) {
  const query = wanted();
  query.set("page", Math.trunc(page) || 1);
  goTo(query);
}

byId("filter").onchange = ({ target }) => {
  const chosen = Object.fromEntries(FILTERS.map((id) => [id, byId(id).value]));
  if (target.id === "report") chosen.agent = chosen.rival = ""; // another field of agents
  if (chosen.rival === chosen.agent) chosen.rival = "";
  if (!chosen.agent && ["won", "lost"].includes(chosen.result)) chosen.result = "";
  goTo(new URLSearchParams(Object.entries(chosen).filter(([, value]) => value)));
};
byId("previous").onclick = () => turnTo(byId("page").valueAsNumber - 1);
byId("following").onclick = () => turnTo(byId("page").valueAsNumber + 1);
byId("page").onchange = () => turnTo(byId("page").valueAsNumber);
window.onpopstate = followAddress;
followAddress();
