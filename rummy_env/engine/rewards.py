"""When an episode ends, and what each move pays. Every reward sums to zero over the seats."""

from rummy_env.engine.jit import helper, inline
from rummy_env.engine.state import NOBODY, OVER, Array, GameRecord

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
        _pay(game.mover, game.tabled, rewards)
        game.prepaid[game.mover] += game.tabled
    return _settle_deal(game, episode, reward, rewards) if game.deal_ended else RUNNING


@helper
def _settle_deal(game: GameRecord, episode: int, reward: int, rewards: Array) -> int:
    view = game.seen
    if reward != WIN:
        for seat in range(len(rewards)):
            _pay(seat, game.deal_scores[seat] - game.prepaid[seat], rewards)
            game.prepaid[seat] = 0
    elif episode == DEAL:
        _pay_highest(game.deal_scores, rewards)
    elif view.winner != NOBODY:
        _pay_highest(view.totals, rewards)
    if episode == DEAL or view.winner != NOBODY:
        return TERMINATED
    return TRUNCATED if view.phase == OVER else RUNNING


@inline
def _pay(scorer: int, points: int, rewards: Array) -> None:
    """Pay each seat what `points` for `scorer` do to its lead over the others' mean."""
    gain = points / POINTS_PER_REWARD
    for seat in range(len(rewards)):
        rewards[seat] += gain if seat == scorer else -gain / (len(rewards) - 1)


@inline
def _pay_highest(scores: Array, rewards: Array) -> None:
    """The highest scores share +1 and the rest share -1, unless all are level."""
    players, best, winners = len(rewards), scores[0], 0
    for seat in range(players):
        if scores[seat] > best:
            best, winners = scores[seat], 0
        winners += scores[seat] == best
    if winners < players:
        for seat in range(players):
            rewards[seat] += 1 / winners if scores[seat] == best else -1 / (players - winners)
