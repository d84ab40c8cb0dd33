import glob
import os
from pathlib import Path
from typing import Any, Literal

from rummy_app.commands.flags import File, Integer, Json, Name
from rummy_app.commands.results import print_result


def compare(
    runs: list[Name],
    /,
    *,
    out: File = "comparison.png",
    axis: Literal["decisions", "time"] = "decisions",
    matches: Integer = 200,
    json: Json = False,
) -> None:
    """Compare training runs across their seeds.

    Runs that differ only in their seed form a group, and the groups play each other.

    Args:
        runs: The runs' folders. To name a group, write `mine=runs/a,runs/b` or `mine=runs/mine-*`.
        out: A PDF, SVG or PNG file for the learning curves. A CSV file of the same name gets all
            the figures.
        axis: What the curves run along.
        matches: How many matches two runs play against each other.
    """
    import rummy_train
    from rummy_env.errors import printable

    given = [_run_or_group(str(word)) for word in runs]
    print_result(rummy_train.compare(given, out, matches=matches, axis=axis), json)
    if not json:
        print(f"Curves:  {printable(out)}\nFigures: {printable(Path(out).with_suffix('.csv'))}")


def _run_or_group(word: str) -> Any:
    """A shell expands neither `*` nor `~` within a group."""
    name, _, folders = word.partition("=")
    if not (name and folders) or os.path.exists(word):  # noqa: PTH110 - pathlib raises if overlong
        return word
    patterns = [os.path.expanduser(one) for one in folders.split(",") if one]  # noqa: PTH111
    return {name: [path for one in patterns for path in sorted(glob.glob(one)) or [one]]}  # noqa: PTH207
