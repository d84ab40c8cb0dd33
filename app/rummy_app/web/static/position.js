// The advice page: set out the cards of a real table, ask what to play, and play on from there.

import { JOKER, withSymbols } from "./cards.js";
import {
  ask,
  byId,
  capitalised,
  element,
  fillOptions,
  make,
  offerAgents,
  offerOpponents,
  signed,
  tableRow,
} from "./dom.js";
import { drawEditor, seatName } from "./editor.js";
import { Layout } from "./layout.js";
import { cautions, lineOf } from "./panels.js";
import { RulesForm } from "./rules-form.js";
import { drawHeading, markMove, refuse, say } from "./table.js";

const PHASES = { draw: "I am to draw", play: "I have drawn", call: "I may call" };
const LIMITS = { total: [-100_000, 100_000], melded: [0, 10_000] };
const HELP =
  "Click a place on the table, then its cards below. Click a card again to take it away.";

const options = await ask("options");
const form = new RulesForm(options, followRules);
let layout, agents, open, parts;
let isNamingJoker = false;
let version = 0; // of the layout, to tell whether an answer is still about it
let stored = null; // what the address holds
let typedIn = null; // the field of the last change, all of whose digits are undone at once
const earlier = []; // what it held before each change

function followRules({ offer, name, options: rules }) {
  isNamingJoker = false;
  layout.seat(rules);
  offerAgents(byId("adviser"), offer, agents.adviser, "judges");
  offerOpponents(byId("opponent"), offer, agents.opponent ?? options.opponents[0]);
  drawHeading("What should I play?", name);
  drawScores();
  redraw();
}

function prompt() {
  if (isNamingJoker) return "Now click the card that the joker stands for";
  if (open === layout.hand) return "Click the cards of your hand; then choose the pile or a meld";
  if (open === layout.pile) return "Click the cards of the pile, from the oldest to the top one";
  if (layout.melds.includes(open)) return "Click the cards of one meld; + Meld starts the next";
  return "Click any cards that you saw this player take from the pile, and still hold";
}

function putCard(card) {
  const isMeld = layout.melds.includes(open);
  if (isMeld && card === JOKER) isNamingJoker = !isNamingJoker;
  else {
    layout.put(isNamingJoker ? `${JOKER}=${card}` : card, open, form.table.pack);
    isNamingJoker = false;
  }
  redraw();
}

function openPlace(list) {
  [open, isNamingJoker] = [list, false];
  redraw();
}

function redraw() {
  const unmade = layout.melds.includes(open) && !open.length ? open : [];
  layout.melds = [...layout.melds.filter((meld) => meld.length), unmade];
  if (!layout.places.includes(open)) open = layout.hand;
  const focused = document.activeElement.id;
  parts = drawEditor(layout, form.table, open, {
    onOpen: openPlace,
    onCard: putCard,
    onChange: redraw,
  });
  byId(focused)?.focus({ preventScroll: true });
  drawTurn();
  noteChange();
}

/** Withdraw any advice, and keep the table in the address. The cards are not drawn anew. */
function noteChange(field = null) {
  version += 1;
  say(prompt());
  markMove(parts, 0, null, "better");
  byId("advice").replaceChildren(make("p.help", HELP));
  const before = stored;
  stored = JSON.stringify({ ...form.chosen, ...agents, position: layout });
  if (before && before !== stored && !(field && field === typedIn)) earlier.push(before);
  typedIn = field;
  byId("undo").disabled = !earlier.length;
  history.replaceState(null, "", `#${encodeURIComponent(stored)}`);
}

/** Fill the list for that key of the layout from `[value, label]` pairs; return what it shows. */
function offerChoices(key, choices) {
  const labels = choices.map(([, label]) => label);
  const values = choices.map(([value]) => value);
  return fillOptions(byId(key), labels, values, layout[key]).value;
}

/** The lists that say how far the turn has come. The layout follows what they can show. */
function drawTurn() {
  const { rummy_call, pile_call, free_top_card, take_back } = form.table.options;
  const hasCalls = rummy_call || pile_call;
  const phases = Object.entries(PHASES).filter(([phase]) => phase !== "call" || hasCalls);
  layout.phase = offerChoices("phase", phases);

  const top = layout.pile.at(-1);
  byId("thrown-choice").hidden = !(top && layout.phase === "draw" && free_top_card && !take_back);
  byId("thrown").checked = layout.thrown.includes(top);
  byId("thrown-text").textContent = top ? `I discarded ${withSymbols(top)} earlier` : "";

  const held = [...new Set(layout.hand)];
  const owed = held.map((card) => [`owed ${card}`, `and owe ${withSymbols(card)}`]);
  const barred = held.map((card) => [`barred ${card}`, `the top card, ${withSymbols(card)}`]);
  const duties = [["", "and am free to play"], ...owed];
  if (free_top_card) duties.push(...barred);
  layout.duty = offerChoices("duty", duties);
  byId("duty").hidden = layout.phase !== "play";

  const others = [...layout.seats.keys()].slice(1).reverse();
  const seats = others.map((seat) => [seat, `after ${seatName(seat, form.table).toLowerCase()}`]);
  layout.discarder = Number(offerChoices("discarder", seats));
  byId("discarder").hidden = layout.phase !== "call" || others.length < 2;
}

function drawScores() {
  const { players, partner } = form.table;
  const input = (seat, key, label) => {
    const ariaLabel = `${seatName(seat, form.table)}: ${label}`;
    const value = layout.seats[seat][key];
    const made = element("input", { type: "number", id: `${key}-${seat}`, value, ariaLabel });
    const sharing = partner && key === "total" ? [seat, (seat + partner) % players] : [seat];
    const [low, high] = LIMITS[key];
    made.oninput = () => {
      const points = Math.min(Math.max(Math.trunc(made.value), low), high);
      for (const one of sharing) layout.seats[one][key] = points;
      noteChange(made);
    };
    made.onchange = () => {
      typedIn = null;
      for (const one of sharing) byId(`${key}-${one}`).value = layout.seats[one][key];
    };
    return made;
  };
  const rows = layout.seats.map((_, seat) =>
    tableRow("td", seatName(seat, form.table), [
      input(seat, "total", "total"),
      input(seat, "melded", "tabled"),
    ]),
  );
  byId("scores").replaceChildren(tableRow("th", "", ["earlier deals", "tabled now"]), ...rows);
}

function drawMoves({ moves, adviser, samples, caution }) {
  const rows = moves.map((move, place) => {
    const gap = `${Math.abs(move.cost).toFixed(1)} ± ${move.cost_error.toFixed(1)}`;
    const behind = place ? `; ${gap} points ${move.cost < 0 ? "more" : "less"} than the first` : "";
    const wins = `wins ${(100 * move.win_chance).toFixed(1)}% of matches${behind}`;
    const then = move.then.length ? `then ${withSymbols(move.then.join(", "))}` : "";
    return element(
      "button",
      { className: "option", onclick: () => pick(place) },
      make("b", capitalised(withSymbols(move.words))),
      make("span.value", signed(move.value, 1), make("small", ` ± ${move.error.toFixed(1)}`)),
      ...[then, wins].filter(Boolean).map((text) => make("small", text)),
    );
  });
  function pick(chosen) {
    rows.forEach((row, place) => (row.ariaPressed = place === chosen));
    const move = moves[chosen];
    const opening = chosen === 0 ? "Best" : "Or";
    markMove(parts, 0, move, "better");
    say(`${opening}: ${lineOf(move)} (${signed(move.value, 1)} points). ${caution}`);
  }
  const method =
    "Moves are ranked by the chance of winning the match. Points are the lead to expect in this " +
    `deal, by ${adviser} in ${samples} re-deals of the cards that you cannot see. ± is a ` +
    "standard error.";
  byId("advice").replaceChildren(
    make("h2", "The best moves"),
    ...rows,
    make("small", method),
    ...cautions(caution),
  );
  pick(0);
}

/** Send the layout while its button waits. Returns the answer, unless refused or too late. */
async function submit(button, route, more) {
  if (!layout.hand.length) return refuse("first click the cards of your hand");
  const asked = version;
  button.disabled = true;
  const answer = await ask(route, { ...form.chosen, position: layout, ...more });
  button.disabled = false;
  if (asked !== version) return;
  return answer.error ? refuse(answer.error) : answer;
}

byId("advise").onclick = async ({ currentTarget }) => {
  const agent = byId("adviser").value;
  say("Playing out the moves…");
  const advice = await submit(currentTarget, "advice", { agent });
  if (advice) drawMoves(advice);
};
byId("play-on").onclick = async ({ currentTarget }) => {
  const opponents = layout.seats.slice(1).map(() => byId("opponent").value);
  const match = await submit(currentTarget, "matches", { opponents });
  if (match) location.assign(`/${location.search}#${match.name}`);
};
for (const id of ["phase", "duty", "discarder"]) {
  byId(id).onchange = () => {
    layout[id] = byId(id).value;
    redraw();
  };
}
byId("thrown").onchange = ({ target }) => {
  layout.markThrown(layout.pile.at(-1), target.checked);
  redraw();
};
for (const id of ["adviser", "opponent"]) {
  byId(id).onchange = () => {
    agents[id] = byId(id).value;
    noteChange();
  };
}
byId("change").onclick = () => byId("setup").showModal();
byId("setup").onclose = () => byId("setup-error").textContent && form.set(form.chosen);
byId("clear").onclick = () => {
  layout = new Layout();
  followRules(form.table);
};
byId("undo").onclick = async () => {
  const place = layout.places.indexOf(open);
  await restore(JSON.parse(earlier.pop()));
  openPlace(layout.places[place]);
  byId(earlier.length ? "undo" : "advise").focus(); // it was disabled meanwhile
};

function storedInAddress() {
  try {
    return JSON.parse(decodeURIComponent(location.hash.slice(1))) ?? {};
  } catch {
    return {};
  }
}

async function restore({ position, adviser, opponent, ...rules }) {
  const usual = { players: options.opponents.length + 1 };
  [layout, agents, stored] = [Layout.from(position ?? {}), { adviser, opponent }, null];
  byId("undo").disabled = true; // until it is drawn
  await form.set({ ...usual, ...rules });
  if (!(await form.isAccepted())) await form.set(usual);
}

window.onhashchange = () => restore(storedInAddress());
restore(storedInAddress());
