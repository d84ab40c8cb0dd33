"""What cards count, how a deal is scored, and who has won."""

from rummy_env.engine.actions import cards_of, shape_of
from rummy_env.engine.bits import count
from rummy_env.engine.cards import ACES, JOKERS
from rummy_env.engine.jit import helper, inline
from rummy_env.engine.melds import low_ace_of
from rummy_env.engine.seats import side_of
from rummy_env.engine.state import NOBODY, OUT, GameRecord, RulesRecord, ViewRecord

JOKER_POINTS = 15
# By rank, from the ace, whose points are an option.
FACE_POINTS = (0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10)
FIVE_POINTS = (0, 5, 5, 5, 5, 5, 5, 5, 5, 10, 10, 10, 10)


def _binary_digits(rank_points: tuple[int, ...]) -> tuple[int, ...]:
    """For each binary digit, the cards whose points have it: four counts then total any hand."""
    worth = {ACES << rank: points for rank, points in enumerate(rank_points)}
    worth[JOKERS] = JOKER_POINTS
    return tuple(
        sum(cards for cards, points in worth.items() if (points >> digit) & 1) for digit in range(4)
    )


_FACE_PIPS, _FIVE_PIPS = _binary_digits(FACE_POINTS), _binary_digits(FIVE_POINTS)


@inline
def points(cards: int, rules: RulesRecord) -> int:
    """What `cards` count in hand."""
    ones, twos, fours, eights = _FIVE_PIPS if rules.five_point_pips else _FACE_PIPS
    low = rules.ace_points * count(cards & ACES) + count(cards & ones) + 2 * count(cards & twos)
    return low + 4 * count(cards & fours) + 8 * count(cards & eights)


@inline
def hand_points(held: int, twins: int, rules: RulesRecord) -> int:
    return points(held, rules) + (points(twins, rules) if twins else 0)


@inline
def move_points(kind: int, card: int, rules: RulesRecord) -> int:
    """What a meld or lay-off scores."""
    cards = cards_of(kind, card)
    low_aces = count(cards & low_ace_of(shape_of(kind), card))
    return points(cards, rules) + low_aces * (rules.low_ace_points - rules.ace_points)


@helper
def score_deal(game: GameRecord) -> None:
    """Add the deal that has just ended to the totals. Each seat gets its side's score."""
    view, rules = game.seen, game.seen.rules
    for seat in range(rules.players):
        game.caught_with[seat] = hand_points(game.held[seat], game.twins[seat], rules)
    for seat in range(rules.players):
        score = 0
        for member in range(side_of(seat, rules), rules.players, rules.sides):
            score += _own_score(game, member)
        if rules.opening_points > 0:
            view.opened[seat] |= score >= rules.opening_points
            score = score if view.opened[seat] else 0
        game.deal_scores[seat] = score
        view.totals[seat] += score
    view.deals += 1


@inline
def _own_score(game: GameRecord, seat: int) -> int:
    view, rules = game.seen, game.seen.rules
    if view.hand_sizes[seat] == 0:
        return view.melded[seat] + rules.going_out_bonus
    is_deducted = game.ending == OUT or rules.stock_out_penalty
    return view.melded[seat] - (game.caught_with[seat] if is_deducted else 0)


@helper
def match_winner(view: ViewRecord) -> int:
    """The side that leads alone with at least the target, or NOBODY."""
    winner, best = NOBODY, view.rules.target - 1
    for side in range(view.rules.sides):
        if view.totals[side] > best:
            winner, best = side, view.totals[side]
        elif view.totals[side] == best:
            winner = NOBODY
    return winner


@inline
def is_match_over(view: ViewRecord) -> bool:
    return view.winner != NOBODY or view.deals >= view.rules.max_deals
