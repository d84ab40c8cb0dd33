"""Reviews of whole records, shared out among threads."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from rummy_agents.review.adviser import Adviser
from rummy_agents.review.pricing import Choice, price
from rummy_agents.review.results import Decision, Loss, Review, Reviews
from rummy_agents.review.sources import games_in
from rummy_env import InputError, Record
from rummy_env.errors import quoted
from rummy_env.inputs.files import PathLike
from rummy_env.inputs.validate import integer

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

    `adviser` is an agent or its name. `workers` is the number of threads, by default one a core,
    and changes no result. `progress(done, total)` is told of decisions, and may raise to stop.
    """
    judge = Adviser(adviser, seed)
    return _review(record, judge, _seats(record, judge, seat), workers, progress)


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
    found = games_in(games) if isinstance(games, str | os.PathLike) else enumerate(games, start=1)
    return Reviews(dict(each_review(dict(found), Adviser(adviser, seed), seat, workers, progress)))


def each_review(
    records: dict[int, Record],
    adviser: Adviser,
    seat: int | None,
    workers: int | None,
    progress: Progress | None,
) -> Iterator[tuple[int, Review]]:
    """Every record is checked before the first is reviewed, since each takes a while."""
    seats = {number: _seats(record, adviser, seat) for number, record in records.items()}
    earlier, moves = 0, sum(len(record.moves) for record in records.values())
    for number, record in records.items():

        def report(done: int, total: int, start: int = earlier, own: Record = record) -> None:
            if progress:
                progress(start + len(own.moves) * done // total if total else start, moves)

        yield number, _review(record, adviser, seats[number], workers, report)
        earlier += len(record.moves)


def _seats(record: Record, adviser: Adviser, seat: int | None) -> list[int]:
    """The seats to review, if the adviser can."""
    if not isinstance(record, Record):
        raise InputError(
            f"expected a Record, not {quoted(record)}: Record.of(game) makes one, and "
            "review_games reads files"
        )
    adviser.agent.check_rules(record.rules)
    players = record.rules.players
    return list(range(players)) if seat is None else [integer("seat", seat, 0, players - 1)]


def _review(
    record: Record,
    adviser: Adviser,
    seats: list[int],
    workers: int | None,
    progress: Progress | None,
) -> Review:
    choices = [choice for choice in _choices(record) if choice.view.seat in seats]
    starts = range(0, len(choices), _DECISIONS_AT_ONCE)
    parts = [choices[start : start + _DECISIONS_AT_ONCE] for start in starts]
    decisions: list[Decision] = []
    report = progress or (lambda done, total: None)
    report(0, len(choices))
    # Threads will do, since the time goes on networks and compiled code, which release the GIL.
    pool = ThreadPoolExecutor(_threads(workers, adviser))
    try:
        for priced in pool.map(partial(price, adviser=adviser), parts):
            decisions += priced
            report(len(decisions), len(choices))
    finally:
        pool.shutdown(cancel_futures=True)
    losses = {
        seat: Loss._of(record.agents[seat], [one for one in decisions if one.seat == seat])
        for seat in seats
    }
    return Review(record, adviser.name, tuple(decisions), losses)


def _threads(workers: int | None, adviser: Adviser) -> int:
    from loky import cpu_count

    wanted = min(cpu_count(), MAX_WORKERS) if workers is None else workers
    wanted = integer("workers", wanted, 1, MAX_WORKERS)
    return wanted if adviser.is_thread_safe else 1


def _choices(record: Record) -> Iterator[Choice]:
    game, index = record.start(), 0
    for deal, played in enumerate(record.game().played_deals, start=1):
        for number, event in enumerate(played.history, start=1):
            if len((view := game.view(event.seat)).legal_moves()) > 1:
                yield Choice(index, deal, number, view, event.move)
            game.play(event.move)
            index += 1
