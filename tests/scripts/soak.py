"""`make soak`: the lockstep and invariant tests at length. Any fault ends it with a traceback."""

import itertools
import random
import time

from invariants import play_checked
from lockstep import play_in_lockstep
from playing import STYLES, random_rules

LOCKSTEP_MOVES, COMPILED_MOVES, MOVES_PER_RULES = 300_000, 100_000_000, 100_000

if __name__ == "__main__":
    rng, began = random.Random(500), time.perf_counter()
    compared = games = 0
    styles = itertools.cycle(STYLES)
    while compared < LOCKSTEP_MOVES:
        compared += play_in_lockstep(random_rules(rng), rng.getrandbits(64), next(styles), 1000)
        games += 1
    print(f"lockstep: {compared:,} moves in {games:,} games, no disagreement", flush=True)
    rule_sets = COMPILED_MOVES // MOVES_PER_RULES
    deals = sum(
        play_checked(random_rules(rng), rng.getrandbits(64), turn % 3, MOVES_PER_RULES)
        for turn in range(rule_sets)
    )
    print(f"compiled: {COMPILED_MOVES:,} moves, {deals:,} deals, {rule_sets:,} rule sets, no fault")
    print(f"{time.perf_counter() - began:.0f} seconds")
