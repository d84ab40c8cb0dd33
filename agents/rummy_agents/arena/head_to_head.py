"""A quick measurement in this process, for training and tuning loops."""

from typing import Any

from rummy_agents.arena.play.blocks import play_blocks, stop_at_an_outage
from rummy_agents.arena.play.players import InWorker
from rummy_agents.arena.statistics.scores import Scores
from rummy_env import Rules
from rummy_env.agent import Adapter

_BLOCKS_AT_ONCE = 256
_ALL = slice(None)


def head_to_head(
    agent: Any, rival: Any, rules: Rules, seed: int, matches: int, part: slice = _ALL
) -> Scores:
    """Play one agent, in place 0, against a table of the rival: in all blocks, or a `part`."""
    players = [InWorker(Adapter.of(one)) for one in (agent, *[rival] * (rules.sides - 1))]
    blocks = range(-(-matches // rules.sides))
    scores = Scores(rules.sides, len(blocks))
    blocks = blocks[part]
    for first in range(0, len(blocks), _BLOCKS_AT_ONCE):
        played = play_blocks(players, rules, seed, blocks[first : first + _BLOCKS_AT_ONCE])
        stop_at_an_outage(played)
        scores.add(played)
    return scores
