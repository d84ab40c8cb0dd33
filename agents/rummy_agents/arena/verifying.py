"""Checking somebody's scorecard: is it this agent's, and does it hold on deals that nobody knew?"""

import dataclasses
import math
import os
import secrets
import warnings
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rummy_agents.arena import suite
from rummy_agents.arena.ladder import LADDER, benchmark_rating
from rummy_agents.arena.matches import MAX_MATCHES
from rummy_agents.arena.play.forfeits import ForfeitWarning
from rummy_agents.arena.statistics.intervals import Interval, from_json
from rummy_agents.arena.suite import Candidate, Scorecard, play_suite
from rummy_agents.sandbox.limits import SECONDS_PER_MOVE
from rummy_agents.tables import Printable, Table
from rummy_env import InputError
from rummy_env.formats.scorecards import stored_scorecard
from rummy_env.inputs import PathLike, error_context, integer, parse_json, read_text

# How far a figure may stray, in halves of its 95% interval. Another processor may round a network's
# scores otherwise, which changes a few matches. An agent with dice of its own changes all of them.
_IF_IT_REPEATS, _IF_IT_VARIES = 0.25, 3.0
# On fresh deals, in halves of the difference's interval: 1 honest agent in 300 fails either.
_RATING_DROP, _TABLE_DROP = 1.45, 1.75
_LAST_TURNS = "last turns solved"
_TRIAL_BUDGET = 40  # matches that are played twice, to see whether an agent repeats its moves


@dataclass(frozen=True)
class Check:
    """One thing that a scorecard claims, and what was found."""

    what: str
    claimed: str
    found: str
    agrees: bool


@dataclass(frozen=True)
class Verification(Printable):
    """What `verify` found. It prints as a table.

    Attributes:
        checks: Each has its `what`, what was `claimed` and `found`, and whether it `agrees`.
        fresh_seed: That of the secret deals, or None if the scorecard failed before them.
    """

    checks: list[Check]
    fresh_seed: int | None = None

    @property
    def ok(self) -> bool:
        """Whether the scorecard is this agent's, and holds."""
        return all(check.agrees for check in self.checks)

    def to_dict(self) -> dict[str, Any]:
        """What `rummy benchmark --verify --json` prints."""
        return {"ok": self.ok} | dataclasses.asdict(self)

    def _parts(self) -> Iterator[str | Table]:
        rows = ((c.what, c.claimed, c.found, "yes" if c.agrees else "NO") for c in self.checks)
        yield Table(("check", "the scorecard", "found", "agrees"), rows)
        if self.ok:
            yield "Verified: the scorecard is this agent's, and it holds on fresh secret deals."
        else:
            first, *others = (check.what for check in self.checks if not check.agrees)
            yield f"Not verified: {first}" + (f", and {len(others)} more." if others else ".")


class _Figure(NamedTuple):
    value: float
    interval: Interval
    spec: str  # its format
    matches: int = 0

    def __str__(self) -> str:
        return f"{self.value:{self.spec}}"

    @property
    def reach(self) -> float:
        """Half its interval, or the one side that has a limit."""
        sides = [abs(end - self.value) for end in self.interval if math.isfinite(end)]
        return max(sides, default=math.inf)


def verify(
    agent: Any,
    scorecard: PathLike | Scorecard | dict[str, Any],
    *,
    workers: int | str = 1,
    seconds_per_move: float = SECONDS_PER_MOVE,
    progress: bool = False,
) -> Verification:
    """Play a scorecard's matches again, and then as many on fresh secret deals.

    Args:
        agent: A name, a path, a function or an object.
        scorecard: What `benchmark` gave, or its JSON as a file or a dict.
        workers: As for `benchmark`, like the other arguments.

    >>> from rummy_agents.arena import benchmark
    >>> verify("expert", benchmark("greedy", budget=20)).ok
    False
    """
    card, candidate = _read(scorecard), Candidate.of(agent, workers, seconds_per_move, progress)
    checks = [
        Check(
            "the agent's hash",
            card.sha256[:12],
            candidate.sha256[:12],
            card.sha256 == candidate.sha256,
        ),
        _equal("the benchmark's version", card.suite_version, suite.VERSION),
        _equal("the seed", card.seed, suite.SEED),
    ]
    if Verification(checks).ok:
        checks.append(_follows_from_its_wins(card))
    if not Verification(checks).ok:
        return Verification(checks)
    again = play_suite(candidate, card.budget, exact=card.exploitability is not None)
    seed = secrets.randbits(62)
    with warnings.catch_warnings(action="ignore", category=ForfeitWarning):  # it has had one
        repeats = again.against == card.against or _repeats(candidate, card.budget)
        fresh = play_suite(candidate, card.budget, exact=False, seed=seed)
    return Verification(
        [*checks, *replayed(card, again, repeats), *on_fresh_deals(card, fresh)], seed
    )


def _read(scorecard: Any) -> Scorecard:
    from pydantic import TypeAdapter

    if isinstance(scorecard, Scorecard):
        return scorecard
    is_file = isinstance(scorecard, str | os.PathLike)
    with error_context(scorecard) if is_file else nullcontext():
        fields = stored_scorecard(parse_json(read_text(scorecard)) if is_file else scorecard)
        try:
            fields["rating_ci"] = from_json(fields["rating_ci"])
            card = TypeAdapter(Scorecard).validate_python(fields)
        except (KeyError, TypeError, ValueError):
            card = None
        if not card or card.against.keys() != card.matches.keys():
            raise InputError("it is not a whole scorecard: save it with rummy benchmark --json")
        integer("budget", card.budget, suite.RULES.sides, MAX_MATCHES)
    return card


def _equal(what: str, claimed: Any, found: Any) -> Check:
    return Check(what, str(claimed), str(found), claimed == found)


def _follows_from_its_wins(card: Scorecard) -> Check:
    """The rating depends only on each rung's total, so any blocks with that total will do."""
    blocks = {rung: count // 2 for rung, count in card.matches.items() if rung in LADDER}
    rating = math.nan
    if blocks and all(
        0 <= card.against[rung].wins <= 2 * n <= card.budget and n for rung, n in blocks.items()
    ):
        rating, _ = benchmark_rating(
            {r: np.full(n, card.against[r].wins / n) for r, n in blocks.items()}
        )
    agrees = abs(rating - card.rating) < 1
    return Check("the rating, from its own wins", f"{card.rating:+.0f}", f"{rating:+.0f}", agrees)


def _repeats(candidate: Candidate, budget: int) -> bool:
    one, other = (play_suite(candidate, min(budget, _TRIAL_BUDGET), exact=False) for _ in range(2))
    return one.against == other.against


def _figures(card: Scorecard) -> dict[str, _Figure]:
    figures = {"the rating": _Figure(card.rating, card.rating_ci, "+.0f")}
    for line, score in card.against.items():
        points, matches = score.points_per_deal, card.matches[line]
        spread = score.points_per_deal_ci or (-math.inf, math.inf)
        figures[f"wins against {line}"] = _Figure(score.win_rate, score.win_rate_ci, ".1%", matches)
        figures[f"points against {line}"] = _Figure(points, spread, "+.1f", matches)
    if (exact := card.exploitability) is not None:
        figures["exploitability"] = _Figure(exact, (0.95 * exact, 1.05 * exact + 1e-6), ".2f")
    if marks := card.last_turn:
        figures[_LAST_TURNS] = _Figure(marks.solved, marks.solved_ci, ".1%")
    return figures


def replayed(card: Scorecard, again: Scorecard, repeats: bool) -> Iterator[Check]:
    """The intervals that count are those found, since a scorecard could claim any."""
    found, slack = _figures(again), _IF_IT_REPEATS if repeats else _IF_IT_VARIES
    for what, claimed in _figures(card).items():
        if figure := found.get(what):
            # A match that goes otherwise may lead up the ladder by another way.
            room = slack if claimed.matches == figure.matches else _IF_IT_VARIES
            room *= math.sqrt(max(figure.matches, 1) / max(min(claimed.matches, figure.matches), 1))
            agrees = abs(claimed.value - figure.value) <= room * figure.reach
            yield Check(f"played again: {what}", str(claimed), str(figure), agrees)
        elif what.rpartition(" against ")[2] not in LADDER:
            yield Check(f"played again: {what}", str(claimed), "not played", False)
    if repeats:
        stated, true = (_figures(one)["the rating"].reach for one in (card, again))
        what = "played again: the rating's interval"
        yield Check(what, f"± {stated:.0f}", f"± {true:.0f}", stated >= 0.8 * true)


def on_fresh_deals(card: Scorecard, fresh: Scorecard) -> Iterator[Check]:
    """Only doing worse counts against it."""
    claimed, found = _figures(card), _figures(fresh)
    drops = {f"wins against {line}": _TABLE_DROP for line in suite.OTHER_TABLES}
    for what, allowed in ({"the rating": _RATING_DROP, _LAST_TURNS: _TABLE_DROP} | drops).items():
        if (before := claimed.get(what)) and (now := found.get(what)):
            up = now.interval[1] - now.value
            down = min(before.value - before.interval[0], 2 * now.reach)  # it could claim any
            agrees = before.value - now.value <= allowed * math.hypot(up, down)
            yield Check(f"on fresh deals: {what}", str(before), str(now), agrees)
