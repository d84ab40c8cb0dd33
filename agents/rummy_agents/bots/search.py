"""`search`: tries `expert`'s best few moves in many re-deals of the unseen cards."""

import math

import numpy as np

from rummy_agents.bots.expert import Expert, expert_move
from rummy_agents.bots.split import best_split
from rummy_agents.bots.weights import Weights
from rummy_env import Views
from rummy_env.compiled import (
    ALL_ROWS,
    DISCARD,
    GAME,
    NOBODY,
    PASS,
    PLAYING,
    SET,
    Array,
    GameRecord,
    Key,
    ViewRecord,
    action_of,
    bit,
    card_at,
    count,
    count_legal,
    give,
    helper,
    inline,
    kernel,
    kind_and_card,
    play,
    pop_pile,
    redeal,
    show_to_mover,
    side_of,
    split,
    turn_of,
)
from rummy_env.inputs import integer, real

_CANDIDATES = 4
_MATCH_POINTS = 100  # what winning the match is worth beyond the deal's own points
_DEALS_TRIED = 24
_CHECK_EVERY = 16  # re-deals between two chances to drop a move
_DROP_BELOW = -1.0  # standard errors behind the expert's move
_MOVE, _SUM, _SQUARES = range(3)  # the columns of `trials`; the sums are of gains over the first


class Search(Expert):
    """`samples` is the number of deals played out for one decision.

    It leaves the expert's move only for one that leads by `caution` standard errors: with few
    samples, the move that looks best is too often just the luckiest.
    """

    name = "search"

    def __init__(
        self,
        seed: int | None = 0,
        samples: int = 500,
        caution: float = 0.7,
        style: str = "balanced",
    ) -> None:
        super().__init__(seed, style)
        self.samples = integer("samples", samples, 1, 1_000_000)
        self.caution = real("caution", caution, 0, 100)

    def _act(self, views: Views, keys: Array) -> Array:
        actions = np.empty(len(views), np.int64)
        games, trials = np.zeros(2, GAME), np.zeros((_CANDIDATES, 3), np.int64)
        weights = self.weights_for(views.rules)
        _choose_all(
            views.records, keys, weights, self.samples, self.caution, games, trials, actions
        )
        return actions


@kernel
def _choose_all(
    views: Array,
    keys: Array,
    weights: tuple[float, ...],
    samples: int,
    caution: float,
    games: Array,
    trials: Array,
    actions: Array,
) -> None:
    w = Weights(*weights)
    for row in range(len(views)):
        games[0].seen = views[row]
        moves = _list_candidates(games[0].seen, w, trials)
        moves = _race(views[row], keys[row], w, samples, games, trials[:moves])
        actions[row] = _surest_move(trials[:moves], caution)


@inline
def _list_candidates(view: ViewRecord, w: Weights, trials: Array) -> int:
    """Fill `trials` with the expert's moves, best first, striking each from `view.legal`."""
    moves = 0
    while moves < len(trials) and count_legal(view):
        if moves and view.phase == PLAYING and count_legal(view) > count(view.legal[DISCARD]):
            move = best_split(turn_of(view), view.rules)[0]  # it chose to hold: try tabling
        else:
            move = expert_move(view, w)
        trials[moves, _MOVE] = move
        trials[moves, _SUM] = trials[moves, _SQUARES] = 0
        moves += 1
        kind, card = kind_and_card(move)
        view.legal[kind] &= ~bit(card)
        if move > PASS and kind != DISCARD:  # one way to table is enough
            if moves == 1:
                # Re-dealt hands are weaker than real ones, so holding melds back would look safer
                # than it is. When the expert tables, that stands.
                break
            for row in range(SET, ALL_ROWS):
                if row != DISCARD:
                    view.legal[row] = 0
    return moves


@inline
def _race(view: ViewRecord, key: Key, w: Weights, samples: int, games: Array, trials: Array) -> int:
    """Play each move out in the same re-deals, dropping laggards. Return how many are left."""
    moves, worlds, usual = len(trials), 0, 0
    while moves > 1 and samples >= moves:
        _likely_deal(view, split(key, worlds), w, games)
        for trial in range(moves):
            games[1] = games[0]
            result = _play_out(games[1], trials[trial, _MOVE], view.seat, w)
            if trial == 0:
                usual = result
            trials[trial, _SUM] += result - usual
            trials[trial, _SQUARES] += (result - usual) ** 2
        samples -= moves
        worlds += 1
        if worlds % _CHECK_EVERY == 0:
            moves = _drop_laggards(trials, moves)
    return moves


@inline
def _surest_move(trials: Array, caution: float) -> int:
    best = 0
    for trial in range(1, len(trials)):
        if _evidence(trials, trial) > caution and trials[trial, _SUM] > trials[best, _SUM]:
            best = trial
    return trials[best, _MOVE]


@helper
def _likely_deal(view: ViewRecord, key: Key, w: Weights, games: Array) -> None:
    """Re-deal into `games[0]` until the last seat's discard makes sense, or patience runs out."""
    last = (view.seat + view.rules.players - 1) % view.rules.players
    has_clue = view.pile_size > 0 and (view.thrown[last] & bit(card_at(view, 1))) != 0
    for attempt in range(_DEALS_TRIED):
        redeal(view, games[0], split(key, attempt))
        if not has_clue:
            return
        games[1] = games[0]
        before, card = games[1], card_at(view, 1)
        give(before, last, pop_pile(before))
        before.seen.to_move, before.seen.phase = last, PLAYING
        before.seen.owed = before.seen.barred = 0
        show_to_mover(before)
        if expert_move(before.seen, w) == action_of(DISCARD, card):
            return


@inline
def _evidence(trials: Array, trial: int) -> float:
    """About how many standard errors a move is ahead of the expert's."""
    return trials[trial, _SUM] / math.sqrt(trials[trial, _SQUARES] + 1)


@inline
def _drop_laggards(trials: Array, moves: int) -> int:
    for trial in range(moves - 1, 0, -1):
        if _evidence(trials, trial) < _DROP_BELOW or trials[trial, _SQUARES] == 0:
            moves -= 1
            for column in range(3):
                trials[trial, column] = trials[moves, column]
    return moves


@helper
def _play_out(game: GameRecord, move: int, seat: int, w: Weights) -> int:
    """The side's lead at the end of the deal, with `expert` in every seat after this move."""
    view = game.seen
    while True:
        play(game, move)
        if game.deal_ended:
            break
        move = expert_move(view, w)
    side, lead = side_of(seat, view.rules), 0
    for other in range(view.rules.sides):
        lead += game.deal_scores[side] - game.deal_scores[other]
    lead //= view.rules.sides - 1
    if view.winner != NOBODY:
        lead += _MATCH_POINTS if view.winner == side else -_MATCH_POINTS
    return lead
