"""The progress bar of matches, tournaments and the solver."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(total: int, shown: bool, unit: str = "matches") -> Iterator[Callable[[int], None]]:
    """Show a bar on standard error, if that is a terminal, for as long as the block lasts.

    It yields a function, to call with each amount that has been finished.
    """
    if not (shown and sys.stderr.isatty()):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (BarColumn(), MofNCompleteColumn(), unit, TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=total)
        yield lambda matches: bar.advance(task, matches)
