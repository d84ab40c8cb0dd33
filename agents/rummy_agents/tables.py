"""Results as tables, for a terminal or a notebook. Names stay text, never markup or escapes."""

import html
import io
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rummy_env.errors import printable

# Rich's SIMPLE_HEAD with hyphens, since a pipe on Windows cannot encode its line character.
_HEAD_RULE = "    \n" * 2 + " -- \n" + "    \n" * 5


class Table(NamedTuple):
    """The first column is names; the others are figures."""

    headings: Sequence[str]
    rows: Iterable[Sequence[str]]

    def text(self) -> str:
        import rich.table
        from rich import box
        from rich.console import Console

        table = rich.table.Table(box=box.Box(_HEAD_RULE), pad_edge=False)
        for place, heading in enumerate(self.headings):
            table.add_column(heading, justify="right" if place else "left")
        for row in self.rows:
            table.add_row(*map(printable, row))
        plain = {"markup": False, "emoji": False, "color_system": None, "force_jupyter": False}
        Console(file=(text := io.StringIO()), width=1000, **plain).print(table)  # type: ignore[arg-type]
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines())

    def html(self) -> str:
        rows = [_tags("th", self.headings), *(_tags("td", row) for row in self.rows)]
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


class Printable:
    """A result that prints as its `_parts`: lines and tables."""

    def _parts(self) -> Iterable[str | Table]:
        raise NotImplementedError

    def __str__(self) -> str:
        parts = (p.text() if isinstance(p, Table) else printable(p) for p in self._parts())
        return "\n".join(parts)

    def _repr_html_(self) -> str:
        return "".join(p.html() if isinstance(p, Table) else _tags("p", [p]) for p in self._parts())


def _tags(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{html.escape(printable(text))}</{tag}>" for text in texts)
