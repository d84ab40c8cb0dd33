"""What a rendering may show."""

from collections.abc import Sequence
from dataclasses import dataclass

from rummy_env.errors import printable
from rummy_env.render.drawable import Drawable


@dataclass(frozen=True)
class Scene:
    """A `View` to draw, and with `hands` also what that view cannot see."""

    view: Drawable
    hands: Sequence[Sequence[str]] | None = None
    names: Sequence[str] | None = None
    caption: str = ""

    def name(self, seat: int) -> str:
        """A player's name, shortened to 20 characters."""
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
        """The number of the deal, and the target."""
        view = self.view
        deal = view.deals if view.phase == "over" else view.deals + 1
        return f"Deal {deal}, playing to {view.rules.target}"

    def label(self, seat: int) -> str:
        """A seat's name, and under `partners` a letter for its side."""
        rules = self.view.rules
        if rules.partners:
            return f"{'ABCD'[rules.side_of(seat)]}: {self.name(seat)}"
        return self.name(seat)

    @property
    def idleness(self) -> str:
        """How near a stalemate is, if any turn has been idle."""
        idle, limit = self.view.idle_turns, self.view.rules.stalemate_turns
        return f"{idle} of {limit} idle turns to a stalemate" if idle else ""

    @property
    def status(self) -> str:
        """Who is to do what, or who has won."""
        view, mover = self.view, self.name(self.view.to_move)
        if view.phase == "over":
            names = " and ".join(map(self.name, view.winners))
            verb = "wins" if len(view.winners) == 1 and names != "you" else "win"
            return f"{names} {verb}" if names else "Cut off: no winner"
        if view.phase == "call" and view.rules.pile_call:
            return f"{mover} may call on the pile"
        if view.phase == "draw" and not view.stock_size:
            return f"{mover} to take or pass"
        if view.phase == "call":
            return f"{mover} may call Rummy on {view.pile[-1]}"
        if view.owed:
            return f"you owe {view.owed}" if mover == "you" else f"{mover} owes {view.owed}"
        if view.barred:
            return f"{mover} to play, and may not discard {view.barred}"
        return f"{mover} to {view.phase}"
