"""Tune `expert`'s weights from their plain guesses, and write them into the package.

    python benchmarks/tune_expert.py [--rounds 150] [--partners]

The method is an evolution strategy: opposite nudges to all weights play the same deals, and the
weights move towards whichever scored more. Two deals in three are against `greedy`, the rest
against the current weights, mostly in two-player `classic`; with --partners, in partnerships under
`pagat`. No match or test uses these deals.
"""

import argparse
import json

import numpy as np
from numba import njit

from rummy_agents.bots.expert import expert_move
from rummy_agents.bots.greedy import greedy_move
from rummy_agents.bots.weights import Weights, tuned_file
from rummy_env import Rules
from rummy_env.compiled import blank_games, play, side_of, start_match

PAIRS, NUDGE, RATE = 48, 0.3, 0.04
TABLES = [(Rules(), 60), (Rules.preset("family", players=4), 12)]  # deals in each third
PARTNERSHIPS = [(Rules.preset("pagat", players=4, partners=True), 120)]
GUESSES = np.array(Weights())
SCALES = np.maximum(np.abs(GUESSES), 0.2) + 2 * (GUESSES == 0)


@njit
def total_lead(games, first_seed, deals, own, theirs, against_greedy):
    game, sides, lead = games[0], games[0].seen.rules.sides, 0.0
    own, theirs = Weights(*own), Weights(*theirs)
    for deal in range(deals):
        side = deal % sides
        start_match(game, np.uint64(first_seed + deal // sides))
        while game.seen.deals == 0:
            is_own = side_of(game.seen.to_move, game.seen.rules) == side
            if against_greedy and not is_own:
                play(game, greedy_move(game.seen))
            else:
                play(game, expert_move(game.seen, own if is_own else theirs))
        lead += (sides * game.deal_scores[side] - game.deal_scores[:sides].sum()) / (sides - 1)
    return lead


def points_per_deal(weights: np.ndarray, current: np.ndarray, seed: int, tables: list) -> float:
    leads = [
        total_lead(
            blank_games(rules, 1), seed + 1000 * part, deals, tuple(weights), tuple(current), greedy
        )
        for rules, deals in tables
        for part, greedy in enumerate((True, True, False))
    ]
    return sum(leads) / sum(3 * deals for _, deals in tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=150)
    parser.add_argument("--partners", action="store_true")
    arguments = parser.parse_args()
    rounds, tables = arguments.rounds, PARTNERSHIPS if arguments.partners else TABLES
    generator, weights = np.random.default_rng(0), GUESSES.copy()
    momentum, squares = np.zeros_like(weights), np.zeros_like(weights)
    for count in range(1, rounds + 1):
        nudges = generator.normal(size=(PAIRS, len(weights)))
        seeds = generator.integers(2**40, 2**62, size=PAIRS)
        scores = np.array(
            [
                [
                    points_per_deal(weights + side * NUDGE * SCALES * nudge, weights, seed, tables)
                    for side in (1, -1)
                ]
                for nudge, seed in zip(nudges, seeds, strict=True)
            ]
        )
        slope = (scores[:, 0] - scores[:, 1]) @ nudges
        momentum, squares = 0.8 * momentum + 0.2 * slope, squares + slope**2
        rate = RATE * min(3, 4 * (1 - count / rounds))
        weights += rate * SCALES * momentum / np.sqrt(squares / count)
        print(f"round {count}: {scores.mean():+.1f} points a deal", flush=True)
    tuned = Weights(*weights.round(3).tolist())._asdict()
    tuned_file(arguments.partners).write_text(json.dumps(tuned, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
