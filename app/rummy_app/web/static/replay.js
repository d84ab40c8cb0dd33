// Stepping and scrubbing through records.

import { withSymbols } from "./cards.js";
import { ask, byId, fillOptions, offerAgents } from "./dom.js";
import { dealEndedBy, drawAdvice, drawPanels, told } from "./panels.js";
import { drawTable, nameOf, outcome, say } from "./table.js";

const PACE_MS = 800;
const options = await ask("games");
const slider = byId("step");
let timer;
let isLoading = false;

const wanted = () => ["game", "step", "seat", "adviser"].map((id) => byId(id).value);

/** Show the chosen moment. While the slider is dragged, only one request is out at a time. */
async function update() {
  if (isLoading) return;
  isLoading = true;
  const asked = wanted();
  await show(...asked);
  isLoading = false;
  if (String(asked) !== String(wanted())) update();
}

async function show(game, step, seat, agent) {
  const state = await ask(`games/${game}/${step}${seat && `?seat=${seat}`}`);
  if (state.error) return say(state.error, true);
  history.replaceState(null, "", `#${game}/${step}`);
  drawTable(state, Number(seat));
  drawPanels(state);
  const last = state.log.length ? told(state, state.log.at(-1)) : "The cards are dealt";
  const ended = dealEndedBy(state, state.turn);
  say(ended ? `${last}. Deal ${state.sheet.length} is over. ${ended.why}` : last);
  byId("count").value = `${step} of ${slider.max}`;
  const end = state.phase === "over" ? outcome(state) : "The record ends";
  const played = state.played && `${nameOf(state, state.to_move)}: ${withSymbols(state.played)}`;
  byId("played").textContent = played ?? end;
  // Advice for another seat would give its cards away.
  const mayAdvise = state.phase !== "over" && state.seat === state.to_move;
  const path = `games/${game}/${step}/advice?agent=${encodeURIComponent(agent)}`;
  drawAdvice(mayAdvise ? await ask(path) : null);
}

function openGame(step = 0, seat = "") {
  const { names, moves, advisers } = options.games[byId("game").selectedIndex];
  offerAgents(byId("adviser"), advisers, byId("adviser").value || options.agents[0]);
  const labels = ["all hands", ...names.map((name, place) => `seat ${place}: ${name}`)];
  fillOptions(byId("seat"), labels, ["", ...names.keys()]).value = seat < names.length ? seat : "";
  Object.assign(slider, { max: moves, value: step });
  update();
}

function stepBy(moves) {
  slider.valueAsNumber += moves;
  if (timer && slider.value === slider.max) toggleRunning();
  update();
}

function toggleRunning() {
  timer = timer ? clearInterval(timer) : setInterval(() => stepBy(1), PACE_MS);
  byId("run").textContent = timer ? "Pause" : "Play";
}

byId("back").onclick = () => stepBy(-1);
byId("next").onclick = () => stepBy(1);
byId("run").onclick = toggleRunning;
byId("game").onchange = () => openGame();
slider.oninput = byId("seat").onchange = byId("adviser").onchange = update;
document.addEventListener("keydown", ({ key, target }) => {
  const moves = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (moves && !target.matches("input, select")) stepBy(moves);
});

const numbers = options.games.map(({ number }) => number);
const titles = options.games.map(({ number, names }) => `Game ${number}: ${names.join(", ")}`);
const [game, step] = location.hash.slice(1).split("/").map(Number);
fillOptions(byId("game"), titles, numbers).selectedIndex = Math.max(numbers.indexOf(game), 0);
openGame(step || 0, options.seat ?? "");
