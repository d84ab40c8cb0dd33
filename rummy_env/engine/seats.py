"""Who sits where, and who plays with whom."""

from rummy_env.engine.jit import inline
from rummy_env.engine.state import RulesRecord, ViewRecord


@inline
def left_of(view: ViewRecord, seat: int) -> int:
    return seat + 1 if seat + 1 < view.rules.players else 0


@inline
def side_of(seat: int, rules: RulesRecord) -> int:
    """A side goes by its lower seat. Without partners, each seat is a side."""
    return seat - rules.sides if seat >= rules.sides else seat


@inline
def partner_of(seat: int, rules: RulesRecord) -> int:
    """The opposite seat; without partners, the seat itself."""
    return (seat + rules.sides) % rules.players


@inline
def is_rival(view: ViewRecord, seat: int) -> bool:
    """Whether `seat` is on another side than the seat whose view this is."""
    return side_of(seat, view.rules) != side_of(view.seat, view.rules)


@inline
def side_melded(view: ViewRecord, seat: int) -> int:
    """The points that the seat's side has on the table."""
    side, sides = side_of(seat, view.rules), view.rules.sides
    return view.melded[side] + (view.melded[side + sides] if sides < view.rules.players else 0)
