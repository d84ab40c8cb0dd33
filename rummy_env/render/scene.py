"""What a rendering may show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from rummy_env.errors import printable

Cards = Sequence[str]


class Visible(Protocol):
    """The part of a `View` that is drawn."""

    @property
    def rules(self) -> Any: ...
    @property
    def seat(self) -> int: ...
    @property
    def to_move(self) -> int: ...
    @property
    def phase(self) -> str: ...
    @property
    def winners(self) -> Sequence[int]: ...
    @property
    def idle_turns(self) -> int: ...
    @property
    def deals(self) -> int: ...
    @property
    def hand(self) -> Cards: ...
    @property
    def pile(self) -> Cards: ...
    @property
    def melds(self) -> Sequence[Cards]: ...
    @property
    def known(self) -> Sequence[Cards]: ...
    @property
    def owed(self) -> str | None: ...
    @property
    def barred(self) -> str | None: ...
    @property
    def stock_size(self) -> int: ...
    @property
    def hand_sizes(self) -> Sequence[int]: ...
    @property
    def melded(self) -> Sequence[int]: ...
    @property
    def totals(self) -> Sequence[int]: ...


@dataclass(frozen=True)
class Scene:
    """A view; with `hands`, also what that view cannot see."""

    view: Visible
    hands: Sequence[Cards] | None = None
    names: Sequence[str] | None = None
    caption: str = ""

    def name(self, seat: int) -> str:
        name = printable(self.names[seat]) if self.names else f"player_{seat}"
        return name if len(name) <= 20 else "..." + name[-17:]

    def hand(self, seat: int) -> list[str | None]:
        """The cards of a seat, with None for each that is face down."""
        view = self.view
        if self.hands is not None:
            return list(self.hands[seat])
        shown = view.hand if seat == view.seat else view.known[seat]
        return [*shown, *[None] * (view.hand_sizes[seat] - len(shown))]

    @property
    def heading(self) -> str:
        view = self.view
        deal = view.deals if view.phase == "over" else view.deals + 1
        return f"Deal {deal}, playing to {view.rules.target}"

    def label(self, seat: int) -> str:
        """A seat's name, and under `partners` a letter for its side."""
        rules = self.view.rules
        return f"{'ABCDEFGH'[rules.side_of(seat)]}: " * rules.partners + self.name(seat)

    @property
    def idleness(self) -> str:
        idle, limit = self.view.idle_turns, self.view.rules.stalemate_turns
        return f"{idle} of {limit} idle turns to a stalemate" if idle else ""

    @property
    def status(self) -> str:
        view, mover = self.view, self.name(self.view.to_move)
        if view.phase == "over":
            names = " and ".join(map(self.name, view.winners))
            is_one_other = len(view.winners) == 1 and names != "you"
            return f"{names} win{'s' * is_one_other}" if names else "Cut off: no winner"
        if view.phase == "call" and view.rules.pile_call:
            return f"{mover} may call on the pile"
        if view.phase == "draw" and not view.stock_size:
            return f"{mover} to take or pass"
        if view.phase == "call":
            return f"{mover} may call Rummy on {view.pile[-1]}"
        if view.owed:
            return f"{mover} owe{'s' * (mover != 'you')} {view.owed}"
        if view.barred:
            return f"{mover} to play, and may not discard {view.barred}"
        return f"{mover} to {view.phase}"
