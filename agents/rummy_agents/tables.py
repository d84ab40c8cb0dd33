"""Results as tables, for a terminal, a notebook or a spreadsheet.

Names stay text: they never become markup, escapes or formulas.
"""

import csv
import html
import io
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from rummy_env.errors import printable

__all__ = ["Printable", "Table"]

# Rich's SIMPLE_HEAD with hyphens, since a pipe on Windows cannot encode its line character.
_HEAD_RULE = "    \n" * 2 + " -- \n" + "    \n" * 5


class Table(NamedTuple):
    """A table whose first column is names, and whose other columns are formatted figures."""

    headings: Sequence[str]
    rows: Iterable[Sequence[Any]]

    def text(self) -> str:
        """The table as plain text."""
        import rich.table
        from rich import box
        from rich.console import Console

        table = rich.table.Table(box=box.Box(_HEAD_RULE), pad_edge=False)
        for place, heading in enumerate(self.headings):
            table.add_column(heading, justify="right" if place else "left")
        for row in self.rows:
            table.add_row(*map(printable, row))
        plain: Any = {"markup": False, "emoji": False, "color_system": None, "force_jupyter": False}
        text = io.StringIO()
        Console(file=text, width=1000, **plain).print(table)
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines())

    def html(self) -> str:
        """The table as an HTML element."""
        rows = [_tags("th", self.headings), *(_tags("td", row) for row in self.rows)]
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<table>{body}</table>"

    def csv(self) -> str:
        """The table as CSV. Numbers are rounded to six places, and None is an empty cell."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerows(map(_csv_cell, row) for row in (self.headings, *self.rows))
        return text.getvalue()


class Printable:
    """A base for results that print as lines and tables, in a terminal and in a notebook.

    A subclass gives those from its method `_parts`, as strings and `Table`s.
    """

    def _parts(self) -> Iterable[str | Table]:
        raise NotImplementedError

    def __str__(self) -> str:
        parts = (p.text() if isinstance(p, Table) else printable(p) for p in self._parts())
        return "\n".join(parts)

    def _repr_html_(self) -> str:
        return "".join(p.html() if isinstance(p, Table) else _tags("p", [p]) for p in self._parts())


def _csv_cell(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 6)
    if not isinstance(value, str):
        return value
    is_formula = value.lstrip().startswith(("=", "+", "-", "@"))  # to a spreadsheet
    return f"'{printable(value)}" if is_formula else printable(value)


def _tags(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{html.escape(printable(text))}</{tag}>" for text in texts)
