"""What a review finds: each decision's cost, each player's loss, and the mistakes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rummy_agents.review.positions import position_of
from rummy_agents.tables import Printable, Table
from rummy_env import Move, Record, View
from rummy_env.render import Scene, draw_text

KINDS = ("draw", "take", "meld", "layoff", "discard", "pass")
CLEAR_GAIN, _GAIN_OVER_LIKELY = 3, 40  # points


@dataclass(frozen=True)
class Decision:
    """A move that was not forced, and what it cost.

    Attributes:
        index: Its place in `record.moves`, from 0.
        deal: The number of its deal, from 1.
        number: Its number within that deal, from 1. Forced moves count.
        seat: The seat that moved.
        played: The move that was played.
        best: The best move found, which is `played` if none was better.
        then: The rest of the best move's turn.
        cost: The points that the best move would have gained.
        error: The standard error of the cost.
        value: The lead in this deal that the seat could expect before the move.
        lead: The same with the totals of earlier deals added.
        was_likely: Whether the adviser might well have played the same move.
        view: What the seat saw.
    """

    index: int
    deal: int
    number: int
    seat: int
    played: Move
    best: Move
    then: tuple[Move, ...]
    cost: float
    error: float
    value: float
    lead: float
    was_likely: bool
    view: View = field(repr=False)

    @property
    def is_mistake(self) -> bool:
        """Whether the cost less two errors reaches 3 points, or 40 if the move `was_likely`."""
        # More samples cannot mend a flaw in a network's values, so its policy is a second opinion.
        return self.cost - 2 * self.error >= (_GAIN_OVER_LIKELY if self.was_likely else CLEAR_GAIN)

    def to_dict(self) -> dict[str, Any]:
        """The decision as plain JSON, without its view."""
        plain = {name: value for name, value in vars(self).items() if name != "view"}
        moves = {"played": str(self.played), "best": str(self.best), "then": [*map(str, self.then)]}
        return plain | moves | {"is_mistake": self.is_mistake}


@dataclass(frozen=True)
class Loss:
    """What one agent lost through its decisions.

    Attributes:
        agent: The agent's name.
        decisions: The number of its decisions.
        points: The sum of their costs.
        mistakes: How many of them were mistakes.
        by_kind: The same figures for each kind of move that it played.
    """

    agent: str
    decisions: int
    points: float
    mistakes: int
    by_kind: dict[str, "Loss"]

    @property
    def loss_per_decision(self) -> float:
        """The points lost in a decision, on average."""
        return self.points / self.decisions if self.decisions else 0.0

    def _figures(self) -> dict[str, Any]:
        names = ("decisions", "points", "loss_per_decision", "mistakes")
        return {name: getattr(self, name) for name in names}

    def to_dict(self) -> dict[str, Any]:
        """The loss as plain JSON."""
        by_kind = {kind: loss._figures() for kind, loss in self.by_kind.items()}
        return {"agent": self.agent, **self._figures(), "by_kind": by_kind}


def loss_of(agent: str, decisions: Sequence[Decision], kinds: Sequence[str] = KINDS) -> Loss:
    groups = {kind: [one for one in decisions if one.played.kind == kind] for kind in kinds}
    by_kind = {kind: loss_of(agent, group, kinds=()) for kind, group in groups.items() if group}
    points = sum((one.cost for one in decisions), 0.0)
    return Loss(agent, len(decisions), points, sum(one.is_mistake for one in decisions), by_kind)


@dataclass(frozen=True)
class Review(Printable):
    """The review of one match. It prints as a table and the worst mistakes.

    Attributes:
        record: The match.
        adviser: The name of the agent that judged it.
        decisions: Its decisions, in the order of play.
        seats: The loss of each seat that was reviewed, by the seat's number.
    """

    record: Record
    adviser: str
    decisions: tuple[Decision, ...] = field(repr=False)
    seats: dict[int, Loss] = field(repr=False)

    @property
    def mistakes(self) -> list[Decision]:
        """The decisions that were mistakes, the worst first."""
        return sorted((one for one in self.decisions if one.is_mistake), key=lambda one: -one.cost)

    def to_dict(self) -> dict[str, Any]:
        """The review as plain JSON. Each mistake has its `position`, which `advise` takes."""
        return {
            "adviser": self.adviser,
            "seats": [{"seat": seat} | loss.to_dict() for seat, loss in self.seats.items()],
            "mistakes": [m.to_dict() | {"position": position_of(m.view)} for m in self.mistakes],
            "decisions": [decision.to_dict() for decision in self.decisions],
        }

    def _parts(self) -> Iterator[str | Table]:
        return Reviews({1: self})._parts()


@dataclass(frozen=True)
class Reviews(Printable):
    """The reviews of several matches. It prints as a table and the worst mistakes.

    Attributes:
        games: The review of each match, by its number.
        worst: How many mistakes to print.
    """

    games: dict[int, Review]
    worst: int = 5

    @property
    def agents(self) -> list[Loss]:
        """The loss under each name in the records, over all games and seats; the least first."""
        made: dict[str, list[Decision]] = defaultdict(list)
        for game in self.games.values():
            for seat, loss in game.seats.items():
                made[loss.agent] += [one for one in game.decisions if one.seat == seat]
        losses = (loss_of(agent, decisions) for agent, decisions in made.items())
        return sorted(losses, key=lambda loss: loss.loss_per_decision)

    def to_dict(self) -> dict[str, Any]:
        """What `rummy review --json` prints."""
        return {
            "games": [{"game": number} | game.to_dict() for number, game in self.games.items()],
            "agents": [loss.to_dict() for loss in self.agents],
        }

    def _parts(self) -> Iterator[str | Table]:
        if not self.games:
            yield "No games were reviewed."
            return
        first, *others = self.games.values()
        count = f"{len(self.games):,} games" if others else "1 game"
        yield f"Points lost a decision in {count}, by {first.adviser}'s judgement:"
        if others:
            yield _loss_table("agent", {loss.agent: loss for loss in self.agents})
        else:
            yield _loss_table(
                "seat", {f"{s}  {loss.agent}": loss for s, loss in first.seats.items()}
            )
        found = [(number, one) for number, game in self.games.items() for one in game.mistakes]
        shown = sorted(found, key=lambda pair: -pair[1].cost)[: self.worst]
        if not found:
            yield "No mistakes were found."
        elif shown:
            yield f"Mistakes, the worst first ({len(shown):,} of {len(found):,}):"
        for number, mistake in shown:
            place = f"Game {number}, deal" if others else "Deal"
            yield from _describe(mistake, place, self.games[number].record.agents)


def _loss_table(heading: str, losses: dict[str, Loss]) -> Table:
    kinds = [kind for kind in KINDS if any(kind in loss.by_kind for loss in losses.values())]
    rows = []
    for name, loss in losses.items():
        parts = (loss, *map(loss.by_kind.get, kinds))
        means = (f"{part.loss_per_decision:.2f}" if part else "" for part in parts)
        rows.append([name, f"{loss.decisions:,}", f"{loss.mistakes:,}", *means])
    return Table((heading, "decisions", "mistakes", "all", *kinds), rows)


def _describe(mistake: Decision, place: str, names: Sequence[str]) -> Iterable[str]:
    yield ""
    yield (
        f"{place} {mistake.deal}, move {mistake.number}, {names[mistake.seat]} in seat "
        f"{mistake.seat}: {mistake.played} cost {mistake.cost:.0f} ± {mistake.error:.0f} points"
    )
    yield f"Better: {', '.join(map(str, (mistake.best, *mistake.then)))}"
    table = draw_text(Scene(mistake.view, names=names), colour=False).splitlines()
    yield from (f"  {line}" for line in table if line)
