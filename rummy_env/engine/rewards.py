"""When an episode ends, and what each move pays. Rewards are reckoned between sides."""

import math

import numpy as np

from rummy_env.engine.jit import cold, helper, inline
from rummy_env.engine.scoring import is_match_over
from rummy_env.engine.seats import side_of
from rummy_env.engine.state import MAX_PLAYERS, NOBODY, Array, GameRecord, RulesRecord

EPISODES = ("match", "deal")
MATCH, DEAL = range(2)
REWARDS = ("win", "points", "dense")
WIN, POINTS, DENSE = range(3)
RUNNING, TERMINATED, TRUNCATED, BETWEEN_DEALS = range(4)

POINTS_PER_REWARD = 100
_DEAL_POINTS = 100  # roughly what the leader adds in a deal
_DEAL_SPREAD = 47  # the logistic scale of one deal's swing
NO_SCORES = np.zeros(MAX_PLAYERS, np.int16)


@inline
def pay_for_move(game: GameRecord, episode: int, reward: int, rewards: Array) -> int:
    """Add what the last move pays to `rewards`, and return the status of the episode."""
    if reward == DENSE and game.tabled:
        _pay(game.mover, game.tabled, game.seen.rules, rewards)
        game.prepaid[game.mover] += game.tabled
    return _pay_for_deal(game, episode, reward, rewards) if game.deal_ended else RUNNING


@helper
def _pay_for_deal(game: GameRecord, episode: int, reward: int, rewards: Array) -> int:
    view, rules = game.seen, game.seen.rules
    if reward != WIN:
        for seat in range(rules.players):
            score = game.deal_scores[seat] if seat < rules.sides else 0  # once for each side
            _pay(seat, score - game.prepaid[seat], rules, rewards)
            game.prepaid[seat] = 0
    elif episode == DEAL:
        _pay_highest(game.deal_scores, rules, rewards)
    elif view.winner != NOBODY:
        _pay_highest(view.totals, rules, rewards)
    if episode == DEAL or view.winner != NOBODY:
        return TERMINATED
    return TRUNCATED if is_match_over(view) else RUNNING


@inline
def _pay(scorer: int, points: int, rules: RulesRecord, rewards: Array) -> None:
    """Pay each seat what `points` for `scorer` do to its side's lead over the others' mean."""
    gain, side = points / POINTS_PER_REWARD, side_of(scorer, rules)
    for seat in range(rules.players):
        rewards[seat] += gain if side_of(seat, rules) == side else -gain / (rules.sides - 1)


@inline
def _pay_highest(scores: Array, rules: RulesRecord, rewards: Array) -> None:
    """The sides with the highest score share +1 and the rest share -1, unless all are level."""
    best, winners = scores[0], 0
    for side in range(rules.sides):
        if scores[side] > best:
            best, winners = scores[side], 0
        if scores[side] == best:
            winners += 1
    if winners < rules.sides:
        for seat in range(rules.players):
            rewards[seat] += 1 / winners if scores[seat] == best else -1 / (rules.sides - winners)


@helper
def win_chance(totals: Array, less: Array, side: int, sides: int, target: int) -> float:
    """A side's rough chance in a match that goes on from `totals - less`.

    A lead counts for more as fewer deals remain.
    """
    best = -math.inf
    for other in range(sides):
        best = max(best, float(totals[other] - less[other]))
    spread = _DEAL_SPREAD * math.sqrt(max(target - best, 0.0) / _DEAL_POINTS + 0.5)
    odds = 0.0
    for other in range(sides):
        odds += math.exp((totals[other] - less[other] - best) / spread)
    return math.exp((totals[side] - less[side] - best) / spread) / odds


@cold
def pay_for_chances(game: GameRecord, weight: float, rewards: Array) -> None:
    """Pay for what the deal that has just ended did to each seat's chance in the match."""
    view, rules = game.seen, game.seen.rules
    for seat in range(rules.players):
        side = side_of(seat, rules)
        before = win_chance(view.totals, game.deal_scores, side, rules.sides, rules.target)
        after = win_chance(view.totals, NO_SCORES, side, rules.sides, rules.target)
        if view.winner != NOBODY:
            after = 1.0 if view.winner == side else 0.0
        rewards[seat] += 2 * weight * (after - before)
