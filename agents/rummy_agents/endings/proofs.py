"""Minimax to the end of a two-player deal, with every card known. It tries every move."""

from typing import NamedTuple

import numpy as np

from rummy_env.compiled import (
    GAME,
    Array,
    count_legal,
    inline,
    kernel,
    nth_legal,
    play_within_deal,
)

MOST_POSITIONS = 20_000  # in a puzzle's tree, which takes a millisecond
_DEEPEST = 200  # moves
# What is known of a position, from the moves tried so far.
_FINDING = np.dtype([("lead", np.int64), ("move", np.int64), ("luck", float), ("tried", np.int64)])


class Proofs(NamedTuple):
    """For each game. Only those that are `proved` mean anything."""

    proved: Array
    leads: Array  # seat 0's score in the deal less seat 1's, under best play
    moves: Array  # a best move
    luck: Array  # the chance that random moves finish the turn in a best way


def prove(games: Array, most_positions: int) -> Proofs:
    """Of game records. One whose deal has just ended has that deal's lead."""
    found, proved = np.zeros(len(games), _FINDING), np.zeros(len(games), bool)
    _prove(
        games, most_positions, np.empty(_DEEPEST, GAME), np.zeros(_DEEPEST, _FINDING), found, proved
    )
    return Proofs(proved, found["lead"], found["move"], found["luck"])


@kernel
def _prove(
    games: Array, most: int, line: Array, findings: Array, found: Array, proved: Array
) -> None:
    for row in range(len(games)):
        line[0] = games[row]
        proved[row] = _search(line, findings, most)
        found[row] = findings[0]


@inline
def _search(line: Array, findings: Array, most: int) -> bool:
    """Depth first from `line[0]`, without recursion. False if the tree is too large."""
    depth = findings[0].tried = 0
    while most and depth + 1 < len(line):
        game, finding = line[depth], findings[depth]
        if not game.deal_ended and finding.tried < count_legal(game.seen):
            line[depth + 1] = game
            play_within_deal(line[depth + 1], nth_legal(game.seen, finding.tried))
            depth, most = depth + 1, most - 1
            findings[depth].tried = 0
            continue
        if game.deal_ended:
            finding.lead = game.deal_scores[0] - game.deal_scores[1]
        is_turn_over = game.deal_ended or game.seen.turns > line[0].seen.turns
        finding.luck = 1 if is_turn_over else finding.luck / finding.tried
        if not depth:
            return True
        depth -= 1
        view, above = line[depth].seen, findings[depth]
        gain = (finding.lead - above.lead) * (-1 if view.to_move else 1)
        if gain > 0 or not above.tried:
            above.lead, above.luck = finding.lead, finding.luck
            above.move = nth_legal(view, above.tried)
        elif gain == 0:
            above.luck += finding.luck
        above.tried += 1
    return False
