"""The cards that no view shows, for critics. The other observations are made from views alone."""

from rummy_env.engine.bits import count, put_plane
from rummy_env.engine.cards import JOKER, JOKERS, MAX_JOKERS
from rummy_env.engine.jit import helper
from rummy_env.engine.seats import left_of
from rummy_env.engine.state import MAX_PLAYERS, Array, GameRecord

HIDDEN_SHAPE = (MAX_PLAYERS + MAX_JOKERS, JOKER + 1)


@helper
def write_hidden(game: GameRecord, seat: int, planes: Array) -> None:
    """Fill zeroed planes: each hand from `seat` on, and the depths in the stock of each copy."""
    for place in range(game.seen.rules.players):
        put_plane(planes[place], 0, (game.held[seat], game.twins[seat]))
        planes[place, JOKER] = count(game.held[seat] & JOKERS)
        seat = left_of(game.seen, seat)
    size = game.seen.stock_size
    for depth in range(1, size + 1):
        card, plane = game.stock[size - depth], MAX_PLAYERS
        while planes[plane, card]:
            plane += 1
        planes[plane, card] = depth
