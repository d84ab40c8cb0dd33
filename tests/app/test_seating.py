"""How many sit at a table, and who."""

import pytest

from rummy_app.table.seating import seat_opponents
from rummy_env import InputError

PARTNERS = "pagat:partners=true,players=4"


@pytest.mark.parametrize(
    ("source", "named", "seated"),
    [
        ("classic", "", "champion"),
        ("pagat", "", "champion"),
        (PARTNERS, "", "champion champion champion"),
        ("pagat:partners=true", "greedy", "greedy greedy greedy"),
        ("pagat:partners=true", "a b c d", "a b c d d"),
        ("pagat:partners=true,players=6", "a", "a a a a a"),
        ("family:players=4", "random greedy", "random greedy greedy"),
    ],
)
def test_empty_seats_are_filled(source, named, seated):
    rules, opponents = seat_opponents(source, named.split())
    assert (opponents, rules.players) == (seated.split(), len(opponents) + 1)


@pytest.mark.parametrize(
    ("source", "reason"),
    [(PARTNERS, "but 5 are to play"), ("classic:hand_size=12", "leaves no stock")],
)
def test_too_many_opponents_are_refused(source, reason):
    with pytest.raises(InputError, match=reason):
        seat_opponents(source, ["greedy"] * 4)
