"""How a deal ended: the cards as they lay, and how each score came about."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from rummy_env import Deal, Game, InputError, Record


def _signed(points: int) -> str:
    return f"{points:+}".replace("-", "−") if points else "0"


@dataclass(frozen=True)
class DealEnd:
    match: Game  # after the deal, and so usually dealt again
    table: Game  # the deal alone, with its cards left lying and every seat scored by itself

    @classmethod
    def of(cls, record: Record, number: int) -> "DealEnd":
        """The end of a deal, counting from 1 within the record."""
        finished = [deal for deal in record.game().played_deals if deal.scores]
        if not 1 <= number <= len(finished):
            raise InputError(f"deal {number} has not ended")
        last = sum(len(deal.history) for deal in finished[:number]) - 1
        match = record.game(last)
        # The engine deals again at once, unless the match is over. So the last move is also played
        # in a match of one deal, whose scores neither partners nor `opening_points` change.
        alone = replace(record.rules, max_deals=1, partners=False, opening_points=0)
        table = Game.from_position(match.position(), alone)
        for game in (match, table):
            game.play(record.moves[last])
        return cls(match, table)

    @property
    def deal(self) -> Deal:
        return self.match.played_deals[-1]

    def sum_of(self, seat: int) -> str:
        """Such as `82 tabled − 15 in hand = +67`."""
        tabled = self.table.view(seat).melded[seat]
        score = self.table.deal_scores[0][seat]
        if score > tabled:
            return f"{tabled} tabled + {score - tabled} for going out = {_signed(score)}"
        deduction = f" − {tabled - score} in hand" if self._hands_count else ""
        return f"{tabled} tabled{deduction} = {_signed(score)}"

    @property
    def _hands_count(self) -> bool:
        return tuple(self.table.deal_scores[0]) != self.table.view(0).melded

    def notes(self, name_of: Callable[[int], str]) -> Iterator[str]:
        """Whatever else it takes to get from those sums to the score sheet."""
        rules = self.match.rules
        if not self._hands_count:
            yield "The cards left in hand do not count."
        uncounted = []
        for side in range(rules.sides):
            seats = rules.seats_of(side)
            names = " and ".join(map(name_of, seats))
            made = sum(self.table.deal_scores[0][seat] for seat in seats)
            if made != self.deal.scores[side]:
                uncounted.append(f"{_signed(made)} for {names}")
            elif rules.partners:
                yield f"Together, {names} score {_signed(made)}."
        if uncounted:
            yield (
                f"Not counted: {', '.join(uncounted)}. Scoring starts with a deal of "
                f"{rules.opening_points} points or more."
            )
        if not self.match.over and max(self.match.totals) >= rules.target:
            yield "The lead is tied, so the match goes on."
