"""`rummy compare`."""

from rummy_app.commands.flags import File, Integer, Json, Name
from rummy_app.commands.results import print_result


def compare(
    runs: list[Name], /, *, out: File = "comparison.png", matches: Integer = 200, json: Json = False
) -> None:
    """Compare training runs across their seeds.

    Runs that differ only in their seed form a group, and the groups play each other.

    Args:
        runs: The folders of finished runs.
        out: Where to write the plot of their learning curves.
        matches: How many matches two runs play against each other.
    """
    import rummy_train
    from rummy_env.errors import printable

    print_result(rummy_train.compare(runs, out, matches=matches), json)
    if not json:
        print(f"Curves: {printable(out)}")
