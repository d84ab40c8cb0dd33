"""What cards count, how a deal is scored, and who has won."""

from rummy_env.engine.actions import ON_LOW, RUN, cards_of
from rummy_env.engine.bits import count
from rummy_env.engine.cards import ACES, bit
from rummy_env.engine.jit import helper, inline
from rummy_env.engine.state import NOBODY, GameRecord, RulesRecord, ViewRecord

ACE_POINTS = 15
FACE_POINTS = (ACE_POINTS, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10)
FIVE_POINTS = (ACE_POINTS, 5, 5, 5, 5, 5, 5, 5, 5, 10, 10, 10, 10)


def _binary_digits(rank_points: tuple[int, ...]) -> tuple[int, ...]:
    """For each binary digit, the cards whose points have it: four counts then total any hand."""
    return tuple(
        sum(ACES << rank for rank, points in enumerate(rank_points) if points >> digit & 1)
        for digit in range(4)
    )


_FACE_PIPS, _FIVE_PIPS = _binary_digits(FACE_POINTS), _binary_digits(FIVE_POINTS)


@inline
def points(cards: int, rules: RulesRecord) -> int:
    """What `cards` count in hand."""
    ones, twos, fours, eights = _FIVE_PIPS if rules.five_point_pips else _FACE_PIPS
    low = count(cards & ones) + 2 * count(cards & twos)
    return low + 4 * count(cards & fours) + 8 * count(cards & eights)


@inline
def hand_points(held: int, twins: int, rules: RulesRecord) -> int:
    return points(held, rules) + (points(twins, rules) if twins else 0)


@inline
def move_points(kind: int, card: int, rules: RulesRecord) -> int:
    """What a meld or lay-off scores."""
    total = points(cards_of(kind, card), rules)
    if bit(card) & ACES and kind in (RUN, ON_LOW):
        total += rules.low_ace_points - ACE_POINTS
    return total


@helper
def score_deal(game: GameRecord, somebody_out: bool) -> None:
    """Add the deal that has just ended to the totals."""
    view, rules = game.seen, game.seen.rules
    for seat in range(rules.players):
        game.caught_with[seat] = hand_points(game.held[seat], game.twins[seat], rules)
        score = view.melded[seat]
        if somebody_out or rules.stock_out_penalty:
            score -= game.caught_with[seat]
        if rules.opening_points > 0:
            view.opened[seat] |= score >= rules.opening_points
            score = score if view.opened[seat] else 0
        game.deal_scores[seat] = score
        view.totals[seat] += score
    view.deals += 1


@helper
def match_winner(view: ViewRecord) -> int:
    """The seat that leads alone with at least the target, or NOBODY."""
    winner, best = NOBODY, view.rules.target - 1
    for seat in range(view.rules.players):
        if view.totals[seat] > best:
            winner, best = seat, view.totals[seat]
        elif view.totals[seat] == best:
            winner = NOBODY
    return winner
