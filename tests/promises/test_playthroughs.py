"""Stored playthroughs pin deals, observations, masks and the baselines' play.

A failure means that seeds, agent files or stored results no longer mean what they did. If that is
intended, raise ENCODING_VERSION or PLAY_VERSION and run this file to store new ones. They
were stored before `take_back` was an option, and so also show that it gives that game back.
"""

import hashlib
import json

import pytest

import rummy_agents
from paths import DATA
from playing import RELEASED_RULES
from rummy_env import Game

STORED = DATA / "playthroughs.json"
AGENTS = ("greedy", "expert", "random")


def playthrough(rules):
    game, lines = Game(rules.changed(take_back=True), seed=2024), []
    agents = [rummy_agents.load(name) for name in AGENTS]
    while not game.over and len(lines) < 200:
        digest = hashlib.sha256()
        for view in map(game.view, range(rules.players)):
            digest.update(view.observation("meld_aware").tobytes() + view.action_mask().tobytes())
        move = agents[game.to_move % 3].choose(game.view(game.to_move))
        lines.append(f"{digest.hexdigest()[:8]} seat {game.to_move}: {move}")
        game.play(move)
    return {"moves": lines, "end": game.position()}


@pytest.mark.parametrize("rules", RELEASED_RULES, ids=str)
def test_playthrough(rules):
    assert playthrough(rules) == json.loads(STORED.read_text())[str(rules)]


if __name__ == "__main__":
    playthroughs = {str(rules): playthrough(rules) for rules in RELEASED_RULES}
    STORED.write_text(json.dumps(playthroughs, indent=1) + "\n")
