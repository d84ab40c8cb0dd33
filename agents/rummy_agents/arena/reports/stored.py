"""The reports in a tournament's folder, and which of its stored matches each one is about."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rummy_agents.arena.play.jobs import Job
from rummy_agents.arena.play.store import Store, has_store, open_store
from rummy_agents.arena.reports.page import Link, html_report
from rummy_agents.arena.statistics.intervals import from_json
from rummy_agents.arena.statistics.results import TournamentResult
from rummy_env import InputError
from rummy_env.formats import standings, stored_rules
from rummy_env.inputs import PathLike, check_format, error_context, parse_json

_NOTE = "reports"  # the spans of each report, by its place within the folder, newest first


@dataclass(frozen=True)
class StoredReport:
    """A report that a tournament has written. Its store may hold other matches too."""

    place: Path
    """The folder that the report is in."""
    result: TournamentResult
    numbers: set[int] | None
    """The numbers of the matches that it counts, or None if release 0.1.0 wrote it."""

    def html(self, link: Link) -> str:
        """The page, in which agents and the cells of the cross-table lead to their matches.

        Args:
            link: From no name, an agent's, or those of two agents, to the address of the matches.
        """
        return html_report(self.result, link=link)


def note_report(store: Store, place: Path, tables: Iterable[Job]) -> None:
    """Within `store.locked()`. The `place` begins at the tournament's folder."""
    newest = {place.as_posix(): list(map(store.span_of, tables))}
    earlier = store.note(_NOTE) or {}
    store.set_note(_NOTE, newest | {at: spans for at, spans in earlier.items() if at not in newest})


def stored_reports(folder: PathLike) -> list[StoredReport]:
    """A tournament's published report and any unpublished one, the newer first.

    A path that is not a tournament's folder has none.
    """
    if not has_store(folder):
        return []
    with open_store(Path(folder), to_play=False) as store:
        noted = store.note(_NOTE) or {}
        numbers: dict[str, set[int] | None] = {at: store.numbers_in(noted[at]) for at in noted}
    numbers.setdefault(".", None)
    written = (at for at in numbers if Path(folder, at, standings.FILE).is_file())
    return [StoredReport(Path(folder, at), _read(Path(folder, at)), numbers[at]) for at in written]


def _read(place: Path) -> TournamentResult:
    from pydantic import TypeAdapter

    with error_context(place / standings.FILE):
        table = parse_json((place / standings.FILE).read_text("utf-8"))
        check_format(table, standings.FORMAT, standings.VERSION)
        try:
            rules = stored_rules(table["rules"])
            agents = [one | {"rating_ci": from_json(one["rating_ci"])} for one in table["agents"]]
            table |= {"rules": rules, "agents": agents}
            return TypeAdapter(TournamentResult).validate_python(table)
        except (KeyError, TypeError, ValueError):
            raise InputError("it is damaged: run rummy tournament on its folder") from None
