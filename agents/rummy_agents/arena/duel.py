"""A quick measurement in this process, for training and tuning loops."""

from typing import Any

from rummy_agents.arena.blocks import play_blocks
from rummy_agents.arena.players import in_process
from rummy_agents.arena.scores import Scores
from rummy_env import Rules

_BLOCKS_AT_ONCE = 256


def face(agent: Any, rival: Any, rules: Rules, seed: int, matches: int) -> Scores:
    """Play one agent, in place 0, against a table of the rival."""
    players = [in_process(agent)] + [in_process(rival)] * (rules.players - 1)
    blocks = range(-(-matches // rules.players))
    scores = Scores(rules.players, len(blocks))
    for first in blocks[::_BLOCKS_AT_ONCE]:
        scores.add(play_blocks(players, rules, seed, blocks[first : first + _BLOCKS_AT_ONCE]))
    return scores
