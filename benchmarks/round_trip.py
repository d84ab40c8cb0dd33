"""What it costs to ask a program for a move: python benchmarks/round_trip.py

The time is all of `choose`, by the clock: writing the view, both pipes, the JavaScript example's
own parsing and thinking, and reading its move. The positions are those of 50 matches.
"""

import shlex
import statistics
import time
from pathlib import Path

import psutil

import rummy_agents
from rummy_env import Game

EXAMPLE = Path(__file__).parents[1] / "agents/examples/bot.js"


def main() -> None:
    program = rummy_agents.load(f"exec:node {shlex.quote(str(EXAMPLE))}")
    greedy, seconds = rummy_agents.load("greedy"), []
    program.choose(Game(seed=99).view(0))  # starts it
    (node,) = (one for one in psutil.Process().children() if "node" in one.name())
    processor = -sum(node.cpu_times()[:2])
    for seed in range(50):
        game = Game(seed=seed)
        while not game.over:
            view, began = game.view(game.to_move), time.perf_counter()
            used = time.process_time()
            move = (greedy if view.seat else program).choose(view)
            if view.seat == 0:
                processor += time.process_time() - used
                seconds.append(time.perf_counter() - began)
            game.play(move)
    mean, median = (1000 * average(seconds) for average in (statistics.mean, statistics.median))
    print(f"{len(seconds):,} moves: mean {mean:.2f} ms, median {median:.2f} ms")
    processor += sum(node.cpu_times()[:2])
    print(f"processor time of both sides: {1000 * processor / len(seconds):.2f} ms a move")


if __name__ == "__main__":
    main()
