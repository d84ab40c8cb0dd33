"""Tune `expert`'s weights by CMA-ES and write them into the package.

    python benchmarks/tune_expert.py [--generations 60] [--from-scratch]

A candidate is scored by its lead in points a deal against `greedy` and against the current mean,
mostly in two-player `classic`. Its seeds are from 1,000,000 up; judge the result on others.
"""

import argparse
import json

import cma
import numpy as np
from rich.progress import track

from rummy_agents import load
from rummy_agents.arena.duel import face
from rummy_agents.bots.expert import Expert
from rummy_agents.bots.weights import TUNED, TUNED_FILE, Weights
from rummy_env import Rules

FIRST_SEED = 1_000_000
CLASSIC, FAMILY_OF_FOUR = Rules(), Rules.preset("family", players=4)
STEP_SIZES = np.maximum(np.abs(Weights()), 0.2) + 2 * (np.array(Weights()) == 0)


def expert_with(point: np.ndarray) -> Expert:
    expert = Expert()
    expert.weights = Weights(*(point * STEP_SIZES).round(3).tolist())
    return expert


def fitness(candidate: Expert, mean: Expert, seed: int) -> float:
    tables = [  # rival, rules, matches, share of the score
        (load("greedy"), CLASSIC, 100, 0.35),
        (mean, CLASSIC, 140, 0.5),
        (load("greedy"), FAMILY_OF_FOUR, 24, 0.15),
    ]
    return sum(
        share * face(candidate, rival, rules, seed, matches).of_agent(0, "").points_per_deal
        for rival, rules, matches, share in tables
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=60)
    parser.add_argument("--from-scratch", action="store_true", help="start from the plain guesses")
    arguments = parser.parse_args()
    start = np.array(Weights() if arguments.from_scratch else TUNED) / STEP_SIZES
    search = cma.CMAEvolutionStrategy(start, 0.5, {"popsize": 24, "seed": 1, "verbose": -9})
    for generation in track(range(arguments.generations), "tuning"):
        mean, points = expert_with(search.mean), search.ask()
        scores = [fitness(expert_with(point), mean, FIRST_SEED + generation) for point in points]
        search.tell(points, [-score for score in scores])
        print(f"generation {generation}: {np.mean(scores):+.1f} points a deal", flush=True)
        weights = expert_with(search.mean).weights._asdict()
        TUNED_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
