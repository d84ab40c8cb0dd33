"""What it costs to ask a program for a move: python benchmarks/round_trip.py

The time is all of `choose`, by the clock: writing the view, both pipes, the program's own parsing
and thinking, and reading its move. The positions are one seat's in 30 matches of `greedy`.
"""

import shlex
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import rummy_agents
from rummy_env import Game, View

FIRST = "import json, sys\nfor line in sys.stdin: print(json.loads(line)['legal_moves'][0])"
PROGRAMS = {
    "the first legal move, in Python": [sys.executable, "-u", "-c", FIRST],
    "the JavaScript example": ["node", str(Path(__file__).parents[1] / "agents/examples/bot.js")],
}


def positions() -> Iterator[View]:
    greedy = rummy_agents.load("greedy")
    for seed in range(30):
        game = Game(seed=seed)
        while not game.over:
            if (view := game.view(game.to_move)).seat == 0:
                yield view
            game.play(greedy.choose(view))


if __name__ == "__main__":
    first, *views = positions()
    for name, command in PROGRAMS.items():
        program, times = rummy_agents.load(f"exec:{shlex.join(command)}"), []
        program.choose(first)  # starts it
        for view in views:
            began = time.perf_counter()
            program.choose(view)
            times.append(1000 * (time.perf_counter() - began))
        mean, median = statistics.mean(times), statistics.median(times)
        print(f"{name}: mean {mean:.2f} ms, median {median:.2f} ms, over {len(times):,} moves")
