"""Reviews of whole records, shared out among threads."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from rummy_agents.loading.names import load
from rummy_agents.review.adviser import Adviser
from rummy_agents.review.costs import Choice, find_costs
from rummy_agents.review.results import Decision, Review, Reviews, loss_of
from rummy_agents.review.sources import read_games
from rummy_env import InputError, Record
from rummy_env.errors import quoted
from rummy_env.inputs import PathLike, checked_seed, integer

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
    """Find what each decision of a match cost, using only what the mover could know.

    Args:
        adviser: The agent that judges the moves, or its name.
        seat: The one seat to review. The default is all of them.
        seed: Decides the re-deals.
        workers: The threads in which a network runs, by default one for each core. Their number
            changes no result.
        progress: Called as `progress(done, total)` with counts of decisions. It may raise an
            exception to stop the review.
    """
    seats = _seats(record, seat)
    judge = Adviser(adviser, seed, record.rules)
    choices = _choices(record, seats)
    report = progress or (lambda done, total: None)
    decisions: list[Decision] = []
    report(0, len(choices))
    for part in _in_parts(choices, judge, workers):
        decisions += part
        report(len(decisions), len(choices))
    losses = {
        seat: loss_of(record.agents[seat], [one for one in decisions if one.seat == seat])
        for seat in seats
    }
    return Review(record, judge.agent.name, tuple(decisions), losses)


def review_games(
    games: PathLike | Iterable[Record], adviser: Any = "champion", **options: Any
) -> Reviews:
    """Review several matches, and sum up each agent's losses.

    Args:
        games: Some records, or a file or folder that `read_games` can read.
        adviser: The agent that judges the moves, or its name.
        **options: `seat`, `seed`, `workers` and `progress`, as for `review_each`.
    """
    if isinstance(games, str | os.PathLike):
        records = dict(read_games(games))
    else:
        records = dict(enumerate(games if isinstance(games, Iterable) else [games], start=1))
    return Reviews(dict(review_each(records, adviser, **options)))


def review_each(
    records: Mapping[int, Record],
    adviser: Any = "champion",
    *,
    seat: int | None = None,
    seed: int | None = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Iterator[tuple[int, Review]]:
    """Yield each match's number and its review as soon as that is ready.

    Args:
        records: The matches by their numbers, such as `dict(read_games(path))`.
        adviser: The agent that judges the moves, or its name.
        seat: The one seat to review. The default is all of them.
        seed: Decides the re-deals.
        workers: The threads in which a network runs, by default one for each core.
        progress: Called as `progress(done, total)` with counts of moves, over all the matches.
    """
    seed = checked_seed(seed)
    agent = load(adviser, seed)
    for record in records.values():  # each review takes a while, so all are checked first
        _seats(record, seat)
        agent.check_rules(record.rules)
    done, total = 0, sum(len(record.moves) for record in records.values())

    def report(decided: int, decisions: int) -> None:
        share = decided / decisions if decisions else 1
        if progress:
            progress(done + int(share * len(record.moves)), total)

    for number, record in records.items():
        yield number, review(record, agent, seat=seat, seed=seed, workers=workers, progress=report)
        done += len(record.moves)


def _seats(record: Any, seat: int | None) -> list[int]:
    if not isinstance(record, Record):
        raise InputError(
            f"expected a Record, not {quoted(record)}: Record.of(game) makes one, and "
            "review_games reads files"
        )
    players = record.rules.players
    return list(range(players)) if seat is None else [integer("seat", seat, 0, players - 1)]


def _choices(record: Record, seats: list[int]) -> list[Choice]:
    game, place, choices = record.start(), 0, []
    for deal, played in enumerate(record.game().played_deals, start=1):
        for number, event in enumerate(played.history, start=1):
            view = game.view(event.seat)
            if event.seat in seats and len(view.legal_moves()) > 1:
                choices.append(Choice(place, deal, number, view, event.move))
            game.play(event.move)
            place += 1
    return choices


def _in_parts(
    choices: list[Choice], adviser: Adviser, workers: int | None
) -> Iterator[list[Decision]]:
    """Threads will do, since the time goes on the network, which releases the GIL."""
    from loky import cpu_count

    threads = min(cpu_count(), MAX_WORKERS) if workers is None else workers
    threads = integer("workers", threads, 1, MAX_WORKERS)
    starts = range(0, len(choices), _DECISIONS_AT_ONCE)
    parts = [choices[start : start + _DECISIONS_AT_ONCE] for start in starts]
    pool = ThreadPoolExecutor(threads)
    # Other agents may keep state, or draw on a generator in the order that they are asked.
    each = pool.map if adviser.is_thread_safe else map
    try:
        yield from each(partial(find_costs, adviser=adviser), parts)
    finally:
        pool.shutdown(cancel_futures=True)
