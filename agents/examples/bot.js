// A bot in JavaScript, to copy. Try it: rummy match "exec:node bot.js" greedy
// Each line of input is a view, as JSON. Each line of output is one of its legal_moves.
// Anything else that you print must go to standard error: console.error, not console.log.

const RANKS = "A23456789TJQK";

function points(card) {
  const rank = RANKS.indexOf(card[0]) + 1;
  return card.startsWith("JK") || rank === 1 ? 15 : Math.min(rank, 10);
}

// Takes as deep as it may, tables whatever it can, and throws its dearest lonely card.
function appeal(view, move) {
  const [kind, first] = move.split(" ");
  if (kind === "meld" || kind === "layoff") return 100 + points(first);
  if (kind === "take") return Number(first) - 1.5;
  if (kind === "discard") {
    const partners = view.hand.filter((card) => card[0] === first[0]).length - 1;
    return points(first) - 10 * partners;
  }
  return 0;
}

require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const view = JSON.parse(line);
  if (view.protocol !== 1) throw new Error(`this bot speaks protocol 1, not ${view.protocol}`);
  console.log(view.legal_moves.reduce((a, b) => (appeal(view, b) > appeal(view, a) ? b : a)));
});
