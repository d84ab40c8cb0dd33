"""Reviews of whole records, shared out among threads."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from rummy_agents.review.adviser import Adviser
from rummy_agents.review.pricing import Choice, price
from rummy_agents.review.results import Decision, Review, Reviews
from rummy_agents.review.sources import games_in
from rummy_env import InputError, Record
from rummy_env.errors import quoted
from rummy_env.inputs import PathLike, integer

Progress = Callable[[int, int], object]
MAX_WORKERS = 64
_DECISIONS_AT_ONCE = 16


def review(
    record: Record,
    adviser: Any = "champion",
    *,
    seat: int | None = None,
    seed: int | None = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Review:
    """Price every decision of a record, or only those of `seat`, from what the mover could know.

    `adviser` is an agent or its name. A network runs in `workers` threads, by default one a core,
    which changes no result. `progress(done, total)` is told of decisions, and may raise to stop.
    """
    judge = Adviser(adviser, seed)
    choices = _choices(record, seats := _seats(_checked(record), judge, seat))
    report = progress or (lambda done, total: None)
    decisions: list[Decision] = []
    report(0, len(choices))
    for priced in _priced(choices, judge, workers):
        decisions += priced
        report(len(decisions), len(choices))
    return Review._of(record, judge.name, decisions, seats)


def review_games(
    games: PathLike | Iterable[Record],
    adviser: Any = "champion",
    *,
    seat: int | None = None,
    seed: int | None = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Reviews:
    """`review` each of some records, or those in a file or a tournament's folder.

    `progress(done, total)` is told of moves, over all the games.
    """
    if isinstance(games, str | os.PathLike):
        records = dict(games_in(games))
    else:
        records = dict(enumerate(games if isinstance(games, Iterable) else [games], start=1))
    judge = Adviser(adviser, seed)
    done, total = 0, sum(len(_checked(record).moves) for record in records.values())

    def advance(moves: int) -> None:
        nonlocal done
        done += moves
        if progress:
            progress(done, total)

    return Reviews(dict(each_review(records, judge, seat, workers, advance)))


def each_review(
    records: dict[int, Record],
    adviser: Adviser,
    seat: int | None,
    workers: int | None,
    advance: Callable[[int], None],
) -> Iterator[tuple[int, Review]]:
    """`advance` is told of each number of moves that has been passed."""
    # Each game takes a while, so all are checked first.
    seats = {number: _seats(record, adviser, seat) for number, record in records.items()}
    for number, record in records.items():
        decisions: list[Decision] = []
        passed = 0
        for priced in _priced(_choices(record, seats[number]), adviser, workers):
            decisions += priced
            advance(priced[-1].index + 1 - passed)
            passed = priced[-1].index + 1
        advance(len(record.moves) - passed)
        yield number, Review._of(record, adviser.name, decisions, seats[number])


def _checked(record: Any) -> Record:
    if not isinstance(record, Record):
        raise InputError(
            f"expected a Record, not {quoted(record)}: Record.of(game) makes one, and "
            "review_games reads files"
        )
    return record


def _seats(record: Record, adviser: Adviser, seat: int | None) -> list[int]:
    """The seats to review, if the adviser can."""
    adviser.agent.check_rules(record.rules)
    players = record.rules.players
    return list(range(players)) if seat is None else [integer("seat", seat, 0, players - 1)]


def _choices(record: Record, seats: list[int]) -> list[Choice]:
    game, indexes, choices = record.start(), itertools.count(), []
    for deal, played in enumerate(record.game().played_deals, start=1):
        for number, event in enumerate(played.history, start=1):
            index, view = next(indexes), game.view(event.seat)
            if event.seat in seats and len(view.legal_moves()) > 1:
                choices.append(Choice(index, deal, number, view, event.move))
            game.play(event.move)
    return choices


def _priced(
    choices: list[Choice], adviser: Adviser, workers: int | None
) -> Iterator[list[Decision]]:
    """Threads will do, since the time goes on the network, which releases the GIL."""
    from loky import cpu_count

    threads = min(cpu_count(), MAX_WORKERS) if workers is None else workers
    threads = integer("workers", threads, 1, MAX_WORKERS)
    starts = range(0, len(choices), _DECISIONS_AT_ONCE)
    parts = [choices[start : start + _DECISIONS_AT_ONCE] for start in starts]
    if not adviser.is_thread_safe:
        yield from (price(part, adviser) for part in parts)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(partial(price, adviser=adviser), parts)
    finally:
        pool.shutdown(cancel_futures=True)
