"""Solve a six-card game with OpenSpiel's CFR+, and compare the result with our own solver's.

python train/scripts/open_spiel_cfr.py [--quick]
"""

import argparse

import pyspiel

from rummy_agents import arena, exact
from rummy_env.open_spiel import as_agent

RULES = "mini:suits=2"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="run for a moment only")
    iterations, matches = (1, 2) if parser.parse_args().quick else (64, 100)

    game = pyspiel.load_game("rummy500", {"rules": RULES})
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    policy = solver.tabular_average_policy()

    value = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0]
    exploitability = pyspiel.exploitability(game, policy)
    print(f"OpenSpiel's CFR+: value {value:+.4f}, exploitability {exploitability:.4f}")
    ours = exact.solve(RULES)
    print(f"exact.solve:      value {ours.value:+.4f}, exploitability {ours.exploitability:.4f}")

    agents = [as_agent(policy, game, name="cfr"), "random"]
    print(arena.match(agents, rules=f"{RULES},max_deals=10", matches=matches))


if __name__ == "__main__":
    main()
