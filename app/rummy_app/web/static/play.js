// Playing a match. The server knows the rules: this only offers moves and shows the answers.

import { withSymbols } from "./cards.js";
import { choose } from "./chooser.js";
import { ask, byId, offerAgents } from "./dom.js";
import { keepingFocus, listenToKeys } from "./keys.js";
import { drawAdvice, drawPanels, scoreSheet, told } from "./panels.js";
import { prepareSetup } from "./setup.js";
import { drawTable, outcome, say } from "./table.js";

const BOT_PACE_MS = Number(new URLSearchParams(location.search).get("pace") ?? 750);

let state, parts, botTimer;
let byRank = localStorage.getItem("byRank") === "true";

const selection = () => parts.hand.filter((card) => card.ariaPressed === "true");
const selectedCards = () => selection().map((card) => card.dataset.card);
const isLegal = (move) => state.legal.includes(move);
const refuse = (reason) => say(withSymbols(reason[0].toUpperCase() + reason.slice(1)), true);

function prompt() {
  if (state.phase === "over") return outcome(state);
  if (state.to_move !== state.seat) return state.notice || told(state, state.log.at(-1));
  if (state.question) return withSymbols(state.question);
  if (state.phase === "draw") return "Your turn: draw from the stock, or take from the pile";
  if (state.owed) return withSymbols(`You owe ${state.owed}: it goes on the table first`);
  return "Select cards to meld, or to lay off by clicking a meld; then discard";
}

function show(next) {
  const before = state?.name === next.name ? state : null;
  state = next;
  history.replaceState(null, "", `#${state.name}`);
  if (!before) offerAgents(byId("adviser"), state.advisers, byId("adviser").value);
  draw();
  drawAdvice(null);
  if (before?.legal.length && before.phase !== "play") markNewCards(before);
  if (before && state.sheet.length > before.sheet.length) showSummary();
  else paceBots();
}

function markNewCards(before) {
  const old = [...before.seats[state.seat].hand];
  for (const card of parts.hand) {
    const place = old.indexOf(card.dataset.card);
    if (place < 0) card.classList.add("new");
    else old.splice(place, 1);
  }
}

function draw() {
  keepingFocus(() => (parts = drawTable(state, state.seat, { byRank, tag: "button" })));
  drawPanels(state);
  say(prompt());
  parts.stock.classList.toggle("legal", isLegal("draw"));
  parts.stock.onclick = () => play({ move: "draw" });
  parts.pile.forEach((card, place) => offerTake(card, state.pile.length - place));
  parts.hand.forEach(offerCard);
  parts.melds.forEach((meld, onto) => (meld.onclick = () => layOff(onto)));
  offerButtons();
  followSelection();
}

function offerButtons() {
  byId("meld").hidden = byId("discard").hidden = state.legal.length > 0 && state.phase !== "play";
  byId("draw").hidden = !isLegal("draw");
  byId("call").hidden = !state.calls.length;
  byId("call").firstChild.data = state.calls[0]?.move.startsWith("take") ? "Call " : "Rummy! ";
  byId("pass").hidden = !isLegal("pass");
  byId("pass").firstChild.data = state.phase === "draw" ? "Pass and end the deal " : "Pass ";
  for (const id of ["meld", "discard", "hint"]) byId(id).disabled = !state.legal.length;
}

function offerTake(card, depth) {
  const [taken, move] = [parts.pile.slice(-depth), `take ${depth}`];
  const duty = state.owed_after[move] ? `, and owe ${state.owed_after[move]}` : "";
  const mayTake = isLegal("draw") || Object.keys(state.owed_after).length > 0;
  const preview = () => {
    if (!mayTake) return;
    parts.pile.forEach((one) => one.classList.toggle("taken", taken.includes(one)));
    const cards = state.pile.slice(-depth).join(" ");
    say(withSymbols(isLegal(move) ? `Take ${depth}: ${cards}${duty}` : `You cannot take ${cards}`));
  };
  let wasPreviewed = true; // a finger cannot hover, so its first tap only previews
  card.classList.toggle("legal", isLegal(move));
  card.onpointerdown = ({ pointerType }) => {
    wasPreviewed = pointerType !== "touch" || document.querySelector("#pile .taken") === card;
  };
  card.onmouseenter = card.onfocus = preview;
  card.onmouseleave = card.onblur = () => {
    parts.pile.forEach((one) => one.classList.remove("taken"));
    if (card.isConnected) say(prompt());
  };
  card.onclick = () => (wasPreviewed ? play({ move }) : preview());
}

function offerCard(card) {
  card.classList.toggle("legal", state.phase === "play" && state.playable.includes(card.dataset.card));
  card.ariaPressed = false;
  card.onclick = () => {
    card.ariaPressed = card.ariaPressed !== "true";
    followSelection();
  };
}

function followSelection() {
  const cards = selectedCards();
  state.melds.forEach(({ accepts }, place) => {
    const fits = accepts.some((card) => !cards.length || cards.includes(card));
    parts.melds[place].classList.toggle("legal", fits);
  });
  byId("meld").classList.toggle("primary", cards.length >= 3);
  byId("discard").classList.toggle("primary", cards.length === 1 && isLegal(`discard ${cards[0]}`));
}

function layOff(onto) {
  const { accepts } = state.melds[onto];
  const cards = selectedCards().length || accepts.length !== 1 ? selectedCards() : accepts;
  if (cards.length) play({ cards, onto });
  else refuse("first select the cards to lay off");
}

function discard() {
  const cards = selectedCards();
  if (cards.length === 1) play({ move: `discard ${cards[0]}` });
  else refuse("select one card to discard");
}

function call() {
  const { calls } = state;
  const make = (place) => play({ move: calls[place].move });
  if (calls.length > 1) choose("Which call?", calls.map(({ cards }) => cards), make);
  else if (calls.length) make(0);
}

async function send(route, body) {
  const { name, turn } = state;
  const answer = await ask(`matches/${name}/${route}`, { turn, ...body });
  if (state.name !== name || state.turn !== turn) return; // overtaken, as by a double click
  if (answer.ways) choose("What does the joker stand for?", answer.ways, (way) => play({ ...body, way }));
  else if (answer.error && !answer.state) refuse(answer.error);
  else show(answer.state ?? answer);
}

const play = (gesture) => send("move", gesture);

function paceBots() {
  clearTimeout(botTimer);
  if (state.phase === "over" || state.to_move === state.seat) return;
  botTimer = setTimeout(() => send("advance", {}), BOT_PACE_MS);
}

function showSummary() {
  const title = `Deal ${state.sheet.length} is over`;
  byId("summary-title").textContent = state.phase === "over" ? `${title}. ${outcome(state)}` : title;
  byId("summary-why").textContent = state.sheet.at(-1).why;
  byId("summary-scores").replaceChildren(scoreSheet(state, state.sheet.length - 1));
  byId("summary").showModal();
}

async function hint() {
  const agent = encodeURIComponent(byId("adviser").value);
  const advice = await ask(`matches/${state.name}/hint?agent=${agent}`);
  if (advice.error) return refuse(advice.error);
  if (advice.turn !== state.turn) return;
  drawAdvice(advice);
  say(`${advice.agent} would play ${withSymbols(advice.move)}`);
}

function sort() {
  byRank = !byRank;
  localStorage.setItem("byRank", byRank);
  draw();
}

const actions = {
  draw: () => play({ move: "draw" }),
  meld: () => play({ cards: selectedCards() }),
  pass: () => play({ move: "pass" }),
  call,
  discard,
  sort,
  hint,
};
for (const [id, act] of Object.entries(actions)) byId(id).onclick = () => state && act();
byId("summary").onclose = paceBots;
listenToKeys();

const options = await ask("options");
prepareSetup(options, show);
const saved = location.hash && (await ask(`matches/${encodeURIComponent(location.hash.slice(1))}`));
if (saved?.name) show(saved);
else byId("setup").showModal();
