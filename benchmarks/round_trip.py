"""What it costs to ask a program for a move: python benchmarks/round_trip.py

The time is all of `choose`, by the clock: writing the view, both pipes, the JavaScript example's
own parsing and thinking, and reading its move. The positions are those of ten matches.
"""

import shlex
import statistics
import time
from pathlib import Path

import rummy_agents
from rummy_env import Game

EXAMPLE = Path(__file__).parents[1] / "agents/examples/bot.js"


def main() -> None:
    program = rummy_agents.load(f"exec:node {shlex.quote(str(EXAMPLE))}")
    greedy, seconds = rummy_agents.load("greedy"), []
    program.choose(Game(seed=99).view(0))  # starts it
    for seed in range(10):
        game = Game(seed=seed)
        while not game.over:
            view, began = game.view(game.to_move), time.perf_counter()
            move = (greedy if view.seat else program).choose(view)
            seconds += [time.perf_counter() - began] * (view.seat == 0)
            game.play(move)
    mean, median = (1000 * average(seconds) for average in (statistics.mean, statistics.median))
    print(f"{len(seconds):,} moves: mean {mean:.2f} ms, median {median:.2f} ms")


if __name__ == "__main__":
    main()
