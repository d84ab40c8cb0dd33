"""When an episode ends, and what each move pays. Rewards are reckoned between sides."""

from rummy_env.engine.jit import helper, inline
from rummy_env.engine.seats import side_of
from rummy_env.engine.state import NOBODY, OVER, Array, GameRecord, RulesRecord

EPISODES = ("match", "deal")
MATCH, DEAL = range(2)
REWARDS = ("win", "points", "dense")
WIN, POINTS, DENSE = range(3)
RUNNING, TERMINATED, TRUNCATED = range(3)

POINTS_PER_REWARD = 100


@inline
def settle(game: GameRecord, episode: int, reward: int, rewards: Array) -> int:
    """Add what the last move pays to `rewards`, and return the status of the episode."""
    if reward == DENSE and game.tabled:
        _pay(game.mover, game.tabled, game.seen.rules, rewards)
        game.prepaid[game.mover] += game.tabled
    return _settle_deal(game, episode, reward, rewards) if game.deal_ended else RUNNING


@helper
def _settle_deal(game: GameRecord, episode: int, reward: int, rewards: Array) -> int:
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
    return TRUNCATED if view.phase == OVER else RUNNING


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
