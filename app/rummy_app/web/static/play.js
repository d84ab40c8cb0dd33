// The page of `rummy play`: the saved matches, or the match that the address names.

import { choose } from "./chooser.js";
import { ask, byId, offerAgents, showError } from "./dom.js";
import { drawEnding, showSummary } from "./ending.js";
import { clearSelection, offerMoves } from "./gestures.js";
import { drawSaved, reviewOf } from "./home.js";
import { arrowsAmongCards, keepingFocus, listenToKeys, press } from "./keys.js";
import { drawAdvice, drawPanels, lineOf } from "./panels.js";
import { showRules } from "./rulebook.js";
import { prepareSetup } from "./setup.js";
import { among, drawTable, markMove, refuse, say } from "./table.js";

const BOT_PACE_MS = Number(new URLSearchParams(location.search).get("pace") ?? 750);
const RETRY_MS = 3000;
const KEYS = { d: "draw", m: "meld", x: "discard", r: "call", p: "pass", s: "sort", h: "hint" };
const HOW = [
  "Click the stock to draw, or a card of the pile to take it with those above.",
  "Select cards of your hand; then press Meld or Discard, or click a meld to lay them off.",
  "Gold marks what can be taken or tabled, and blue the move of a hint.",
  "An opponent's cards lie face up if everyone saw them taken.",
  "Keys: D draws, M melds, X discards, R calls, P passes, S sorts, H hints, and N deals again.",
  "The arrows move among the cards, and Space selects one.",
];

let state, parts, advice, botTimer;
let isAtEnding = false;
let places = []; // of the melds, where they do not lie by age
let hasMovedOnThisClick = false;
let byRank = localStorage.getItem("byRank") === "true";

const moment = () => `${state.name}/${state.turn}`;

function showPart(name) {
  byId("home").hidden = name !== "home";
  for (const part of document.querySelectorAll("main, aside, #to-home"))
    part.hidden = name !== "table";
}

async function followAddress() {
  const address = location.hash;
  clearTimeout(botTimer);
  [state, places] = [null, []];
  showPart(null);
  const match = address && (await ask(`matches/${encodeURIComponent(address.slice(1))}`));
  const saved = match.name ? {} : await ask("matches");
  if (address !== location.hash) return;
  if (match.name) return show(match);
  showError("home-error", saved.error ?? match.error);
  byId("heading").textContent = "";
  drawSaved(saved.matches);
  showPart("home");
  return saved.matches;
}

function show(next) {
  const before = state;
  [state, advice] = [next, null];
  if (!before) offerAgents(byId("adviser"), state.advisers, byId("adviser").value);
  if (before?.sheet.length !== state.sheet.length) clearSelection();
  const hasEnded = state.sheet.at(-1)?.ended === state.turn;
  if (state.over || (hasEnded && localStorage.getItem("seenEnding") !== moment())) {
    return showEnding(state.sheet.length, places.splice(0));
  }
  showTable();
  if (before?.legal.length && before.phase !== "play") {
    const hand = parts.hands[state.seat];
    const kept = among(hand, before.seats[state.seat].hand);
    for (const card of hand) card.classList.toggle("new", !kept.includes(card));
  }
}

function showTable() {
  isAtEnding = false;
  showPart("table");
  showSummary(false);
  byId("controls").hidden = false;
  byId("onward").hidden = true;
  draw();
  paceBots(BOT_PACE_MS);
}

function draw() {
  if (isAtEnding) return;
  keepingFocus(() => (parts = drawTable(state, state.seat, { byRank, places, tag: "button" })));
  drawPanels(state, showEnding);
  offerMoves(state, parts, play);
  drawAdvice(advice);
  markMove(parts, state.seat, advice, "better");
  document.querySelector(".rival.to-move")?.classList.add("thinking");
}

/** The bots wait while an ending is looked at. */
async function showEnding(deal, meldPlaces = []) {
  const { name } = state;
  isAtEnding = true;
  say("");
  clearTimeout(botTimer);
  const end = await ask(`matches/${name}/deals/${deal}`);
  if (state?.name !== name) return;
  if (end.error) {
    showTable();
    return refuse(end.error);
  }
  showPart("table");
  drawEnding(end, state.seat, { byRank, places: meldPlaces });
  drawPanels(state, showEnding);
  drawAdvice(null);
  byId("controls").hidden = true;
  byId("onward").hidden = false;
  byId("continue").hidden = end.over;
  byId("continue").textContent = end.turn === state.turn ? "Next deal" : "Back to the match";
  byId("review").hidden = byId("again").hidden = !end.over;
  byId("review").href = reviewOf(name);
  // A bot can end the deal at any moment, when a key may be on its way to a card.
  const isSudden = end.turn === state.turn && end.log.at(-1).seat !== state.seat;
  byId(isSudden ? "summary" : end.over ? "review" : "continue").focus({ preventScroll: isSudden });
}

/** Returns the server's refusal, if there was one. */
async function send(route, body) {
  const { name, turn } = state;
  const answer = await ask(`matches/${name}/${route}`, { turn, ...body });
  if (state?.name !== name || state.turn !== turn) return; // overtaken
  if (answer.ways) {
    const question = body.cards.includes("JK")
      ? "What does the joker stand for?"
      : "Which end does the ace go on?";
    return choose(question, answer.ways, (way) => play({ ...body, way }));
  }
  if (answer.error && !answer.state) {
    refuse(answer.error);
    return answer.error;
  }
  if (!answer.error && (body.cards || body.move?.startsWith("discard"))) clearSelection();
  if (!answer.error && "onto" in body) swapMelds(body.onto, answer.log.at(-1).meld);
  show(answer.state ?? answer);
  if (answer.error && route === "move") refuse(answer.error);
}

/** Of two equal melds the engine lengthens the older, so that one moves to where the click was. */
function swapMelds(clicked, lengthened) {
  const swapped = { [clicked]: lengthened, [lengthened]: clicked };
  places = state.melds
    .map((_, place) => places[place] ?? place)
    .map((meld) => swapped[meld] ?? meld);
}

function play(gesture) {
  hasMovedOnThisClick = true;
  if (!isAtEnding) send("move", gesture);
}

function paceBots(delay) {
  clearTimeout(botTimer);
  if (!state || isAtEnding || state.over || state.to_move === state.seat) return;
  botTimer = setTimeout(async () => {
    const refusal = await send("advance", {});
    if (refusal) paceBots(RETRY_MS);
  }, delay);
}

async function hint() {
  const asked = state;
  const agent = byId("adviser").value;
  say("Thinking…");
  const answer = await ask(`matches/${state.name}/hint?agent=${encodeURIComponent(agent)}`);
  if (state !== asked || isAtEnding) return;
  if (answer.error) return refuse(answer.error);
  advice = answer;
  draw();
  say(`${advice.agent} would ${lineOf(advice)}. ${advice.caution}`);
}

byId("hint").onclick = hint;
byId("sort").onclick = () => {
  byRank = !byRank;
  localStorage.setItem("byRank", byRank);
  draw();
};
byId("continue").onclick = () => {
  hasMovedOnThisClick = true;
  if (state.over) return showEnding(state.sheet.length);
  localStorage.setItem("seenEnding", moment());
  showTable();
};
// The second click of a double click would land on a table that the first has changed.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2) hasMovedOnThisClick = false;
    if (!hasMovedOnThisClick) return;
    event.stopPropagation();
    event.preventDefault();
  },
  { capture: true },
);
listenToKeys({
  ...arrowsAmongCards,
  n: press("continue"),
  ...Object.fromEntries(Object.entries(KEYS).map(([key, id]) => [key, press(id)])),
});

const form = await prepareSetup(await ask("options"), ({ name }) => (location.hash = name));
byId("explain").onclick = () => {
  if (state) showRules(state.rules, { ...state.rulebook, "On this page": HOW });
  else form.explain();
};
window.onhashchange = followAddress;
window.onpageshow = ({ persisted }) => persisted && followAddress();
const saved = await followAddress();
if (!location.hash && saved?.length === 0) byId("setup").showModal();
