"""Results in the terminal. Names are always plain text, never markup or escapes."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from rummy_agents.arena.forfeits import Forfeit
from rummy_agents.arena.scores import AgentScore
from rummy_env.errors import printable

SCORE_HEADINGS = ("wins", "95% interval", "points a deal")


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=2, allow_nan=False))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column is names; the others are figures."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for place, heading in enumerate(headings):
        table.add_column(heading, justify="right" if place else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = console.width if console.is_terminal else 1000  # a file has no edge to fold at
    console.print(table)


def score_cells(score: AgentScore) -> tuple[str, str, str]:
    low, high = score.win_rate_ci
    spread = score.points_per_deal_ci
    error = f" ± {(spread[1] - spread[0]) / 2:.1f}" if spread else ""
    return (
        f"{score.win_rate:.1%}",
        f"{low:.1%} to {high:.1%}",
        f"{score.points_per_deal:+.1f}{error}",
    )


def print_mishaps(truncated: int, counts: Iterable[tuple[str, int]], listed: list[Forfeit]) -> None:
    if truncated:
        print(f"{truncated:,} matches were truncated at max_deals, and are nobody's win.")
    for name, count in counts:
        if count:
            first = next((f", first: {one.reason}" for one in listed if one.agent == name), "")
            print(printable(f"{name} forfeited {count:,} matches{first}"))
