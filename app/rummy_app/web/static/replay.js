// Stepping and scrubbing through records, and through their reviews.

import { ask, byId, fillOptions, make, offerAgents } from "./dom.js";
import { drawEnding, showSummary } from "./ending.js";
import { dealStarts, drawGraph, markPlace } from "./graph.js";
import { begunAt } from "./home.js";
import { listenToKeys, press } from "./keys.js";
import { drawAdvice, drawPanels, lastMove, lineOf } from "./panels.js";
import { costOf, drawReview, fetchReview } from "./review.js";
import { showRules } from "./rulebook.js";
import { drawTable, markMove, nameOf, refuse, say } from "./table.js";

const PACE_MS = 800;
const slider = byId("step");

let game, course, state, timer;
let review = null; // once it is asked for: its `agent`, and then what was found
let prefersEnding = true; // the step that ends a deal also begins the next
let isLoading = false;
let isStale = false;

const step = () => slider.valueAsNumber;
const seat = () => byId("seat").value; // empty while all hands are shown
const endsDeal = () => course.ends.includes(step());
const isLastStep = () => step() === Number(slider.max);
const endsMatch = () => course.over && isLastStep();
const isAtEnding = () => endsDeal() && (prefersEnding || endsMatch());
const isShown = (decision) => seat() === "" || Number(seat()) === decision.seat;
const mistakes = () => review?.decisions?.filter((one) => one.is_mistake && isShown(one)) ?? [];
const mistakeSteps = () => mistakes().map((one) => one.step);

/** Show the chosen moment. While the slider is dragged, only one request is out at a time. */
async function update() {
  isStale = true;
  if (isLoading) return;
  isLoading = true;
  while (isStale && course) {
    isStale = false;
    writeAddress();
    await show();
  }
  isLoading = false;
}

async function show() {
  const at = step();
  const isEnding = isAtEnding();
  const starts = dealStarts(course);
  const deal = isEnding
    ? course.ends.indexOf(at) + 1
    : starts.findLastIndex((start) => start <= at) + 1;
  const path = `games/${game}`;
  const near = seat();
  const query = near ? `?seat=${near}` : "";
  const answer = await ask(isEnding ? `${path}/deals/${deal}` : `${path}/${at}${query}`);
  if (!course) return;
  say("");
  showSummary(false);
  if (answer.error) return refuse(answer.error);
  state = answer;
  drawPanels(state, (ended) => stopAt(course.ends[ended - 1], true));
  markPlace(isEnding ? null : at, deal);
  byId("count").value = `${at} of ${slider.max}`;
  byId("earlier").disabled = nearest(mistakeSteps(), -1) === undefined;
  byId("later").disabled = nearest(mistakeSteps(), 1) === undefined;
  byId("verdict").hidden = isEnding;
  if (isEnding) {
    drawAdvice(null);
    return drawEnding(state, Number(near));
  }
  say(starts.includes(at) ? `Deal ${deal} is dealt` : lastMove(state));
  await judge(drawTable(state, Number(near)), `${path}/${at}`);
}

/** Set the coming move beside the review's verdict, or else beside the adviser's choice. */
async function judge(parts, path) {
  const { coming, to_move: mover } = state;
  // An opinion on another seat's move would give its cards away.
  const mayJudge = state.seat === mover && !state.over;
  const decision = mayJudge && review?.decisions?.find((one) => one.step === state.turn);
  const cost = decision ? [make("span.cost", costOf(decision))] : [];
  byId("played").replaceChildren(
    coming ? `${nameOf(state, mover)}: ${lineOf(coming)} ` : course.forfeit || "The record ends",
    ...cost,
  );
  byId("verdict").classList.toggle("mistake", Boolean(decision?.is_mistake));
  const opine = (text, better) => {
    byId("opinion").textContent = text;
    markMove(parts, mover, better, "better");
    markMove(parts, mover, better?.move === coming?.move ? null : coming, "played");
  };
  byId("opinion").textContent = "";
  if (decision?.cost) {
    const verdict = decision.is_mistake ? "Better" : "Perhaps better";
    opine(`${verdict}: ${lineOf(decision.best)}`, decision.best);
  }
  if (decision) return drawAdvice(null); // a second recommendation would only confuse

  const agent = encodeURIComponent(byId("adviser").value);
  const advice = mayJudge && !isStale ? await ask(`${path}/advice?agent=${agent}`) : null;
  drawAdvice(advice, { withValue: !review });
  if (!advice?.move) return;
  const words = advice.move === coming?.move ? "agrees" : `would ${lineOf(advice)}`;
  const caution = advice.caution ? " (not trained for these rules)" : "";
  opine(`${advice.agent} ${words}${caution}`, advice);
}

function goTo(target, toEnding = false) {
  [slider.value, prefersEnding] = [target, toEnding];
  update();
}

function stepBy(way) {
  const isForward = way > 0;
  // Between two deals, one step shows two tables: the old deal's end, and then the new deal.
  const hasOtherTable = endsDeal() && !endsMatch() && prefersEnding === isForward;
  if (hasOtherTable) goTo(step(), !isForward);
  else if (!isForward || !isLastStep()) goTo(step() + way, isForward);
  if (isLastStep()) pause();
}

/** The next of these steps in that direction, if there is one. */
function nearest(steps, way) {
  const here = isAtEnding() ? step() - 0.5 : step();
  return way > 0 ? steps.find((one) => one > here) : steps.findLast((one) => one < here);
}

function jumpAmong(steps, way) {
  const target = nearest(steps, way);
  if (target !== undefined) stopAt(target);
}

/** Go where the user has asked, and stay there. On a phone, the table may be off the screen. */
function stopAt(target, toEnding = false) {
  pause();
  goTo(target, toEnding);
  document.querySelector("main").scrollIntoView({ block: "nearest" });
}

const pause = () => timer && toggleRunning();

function toggleRunning() {
  clearInterval(timer);
  timer = timer ? null : setInterval(() => course && stepBy(1), PACE_MS);
  byId("run").textContent = timer ? "Pause" : "Play";
}

function redraw() {
  if (!course) return;
  const isDone = Boolean(review?.decisions);
  byId("find").hidden = Boolean(review) && !review.error;
  byId("finding").hidden = !byId("find").hidden || isDone;
  byId("earlier").hidden = byId("later").hidden = !isDone;
  drawGraph(course, mistakes(), stopAt);
  drawReview(isDone || review?.error ? review : null, mistakes(), course.labels, stopAt);
  update();
}

async function startReview() {
  const asked = { agent: byId("judge").value };
  review = asked;
  redraw();
  Object.assign(asked, await fetchReview(game, asked.agent, () => review === asked));
  if (review === asked) redraw();
}

/** Such as `#3/120?seat=0&review=champion`. */
function writeAddress() {
  const extras = new URLSearchParams({ seat: seat() || "all" });
  if (endsDeal() && !isAtEnding()) extras.set("dealt", 1);
  if (review) extras.set("review", review.agent);
  history.replaceState(null, "", `#${game}/${step()}?${extras}`);
}

/** A stored game has a number, and a match of `rummy play` a name. */
function drawTitle() {
  const isStored = /^\d+$/.test(game);
  byId("game").textContent = isStored ? `Game ${game}` : begunAt(game);
  byId("to-home").textContent = isStored ? "Games" : "Matches";
  byId("to-home").href = isStored ? `/games${sessionStorage.getItem("games") ?? ""}` : "/";
}

async function followAddress() {
  const address = location.hash;
  const [place, query] = address.slice(1).split("?");
  const [number, at] = place.split("/");
  const extras = new URLSearchParams(query);
  [game, course, review] = [number, null, null];
  pause();
  const found = await ask(`games/${encodeURIComponent(number || "none")}`);
  if (address !== location.hash) return;
  document.body.classList.toggle("lost", "error" in found);
  if (found.error) return refuse(found.error);
  course = found;
  drawTitle();
  const { labels, advisers } = course;
  const seats = ["", ...labels.keys()];
  fillOptions(byId("seat"), ["all hands", ...labels], seats, extras.get("seat") ?? course.seat);
  offerAgents(byId("adviser"), advisers, byId("adviser").value || advisers.agents[0]);
  offerAgents(byId("judge"), advisers, extras.get("review") || byId("judge").value, "judges");
  slider.max = course.moves;
  slider.value = at ? Number(at) || 0 : (dealStarts(course)[(course.deal ?? 1) - 1] ?? 0);
  prefersEnding = Boolean(at) && !extras.has("dealt");
  if (extras.has("review")) startReview();
  else redraw();
}

const ACTIONS = {
  back: () => stepBy(-1),
  next: () => stepBy(1),
  run: toggleRunning,
  find: startReview,
  earlier: () => jumpAmong(mistakeSteps(), -1),
  later: () => jumpAmong(mistakeSteps(), 1),
  explain: () => showRules(state.rules, state.rulebook),
};
for (const [id, act] of Object.entries(ACTIONS)) byId(id).onclick = () => course && act();
slider.oninput = () => goTo(step(), true);
byId("seat").onchange = redraw;
byId("adviser").onchange = update;
byId("judge").onchange = () => review && startReview();
listenToKeys({
  ArrowLeft: () => course && stepBy(-1),
  ArrowRight: () => course && stepBy(1),
  "[": () => course && jumpAmong(dealStarts(course), -1),
  "]": () => course && jumpAmong(dealStarts(course), 1),
  m: press("find"),
  n: press("later"),
  p: press("earlier"),
});

window.onhashchange = followAddress;
followAddress();
