"""Play the full game with OpenSpiel's information-set Monte Carlo tree search, against `greedy`.

python train/scripts/open_spiel_ismcts.py [--quick]
"""

import argparse

import pyspiel
from open_spiel.python.algorithms import ismcts, mcts

from rummy_agents import arena
from rummy_env.open_spiel import as_agent

RULES = "classic:target=1"  # a match of one deal, unless it is tied: the search is plain Python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="run for a moment only")
    simulations, matches = (2, 2) if parser.parse_args().quick else (100, 4)

    game = pyspiel.load_game("rummy500", {"rules": RULES})
    # Returns are points, so the exploration constant is on the scale of a deal's lead.
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(), 50, simulations)
    agents = [as_agent(bot, name="ismcts"), "greedy"]
    print(arena.match(agents, rules=RULES, matches=matches, progress=True))


if __name__ == "__main__":
    main()
