"""The pages of `rummy replay --web`: a tournament's reports, the list of games, and each game."""

import functools
import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel

from rummy_agents.arena import stored_reports
from rummy_agents.review import files_of_games, list_games, read_games
from rummy_app.table.roster import DEFAULT_AGENT, Roster
from rummy_app.web.option_names import rules_in_words
from rummy_app.web.replaying import replay_routes
from rummy_app.web.responses import NO_SUCH_PAGE, Refusal, original_name, page, shown_name
from rummy_env import InputError, Record
from rummy_env.errors import printable
from rummy_env.records import Outcome, transcript

PAGE_SIZE = 50
_KEPT_RECORDS = 32
# A report has its styles within it, and no script.
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"


class Filter(BaseModel):
    report: int = 0  # from 1, the newest first; 0 is every stored game
    agent: str = ""
    rival: str = ""
    result: Literal["", "won", "lost", "undecided", "forfeited"] = ""
    page: int = 1


class Archive:
    """The games at a path as it was when the server started. Each is read when it is opened."""

    def __init__(self, path: Path, number: int | None = None, only_forfeits: bool = False) -> None:
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise InputError(f"{printable(path)} can be read only once: copy it with --save first")
        self._first, _ = next(read_games(path, number, only_forfeits=only_forfeits))
        self._is_chosen, self._only_forfeits = number is not None, only_forfeits
        self._reports, self._outcomes = stored_reports(path), dict[int, Outcome]()
        self._places: dict[int, tuple[Path, int]] = {}  # since a file may be removed meanwhile
        for source in files_of_games(path):
            earlier = len(self._outcomes)
            for own, outcome in list_games(source).items():
                self._outcomes[earlier + own], self._places[earlier + own] = outcome, (source, own)
        self._read = functools.lru_cache(_KEPT_RECORDS)(self._read_afresh)

    def routes(self, agents: Sequence[str], seat: int | None, deal: int | None) -> APIRouter:
        """Errors and compiling come now, before the page."""
        roster, first = Roster(agents), self._read(self._first)
        roster.check(agents[0] if agents else DEFAULT_AGENT, first.rules)
        next(transcript(first, seat, deal, colour=False))  # refuses a seat or deal that it lacks
        start = self._start(opens_a_game=self._is_chosen or deal is not None)

        router = replay_routes(self._find, roster, seat, deal, self._forfeit_in)
        router.get("/")(lambda: RedirectResponse(start))
        router.get("/reports/{number}")(self.report)
        router.get("/games")(page("games.html"))
        router.get("/api/games")(self.games)
        return router

    def _start(self, opens_a_game: bool) -> str:
        if opens_a_game or (len(self._outcomes) == 1 and not self._reports):
            return f"/review#{self._first}"
        if self._only_forfeits:
            return "/games?result=forfeited"
        return "/reports/1" if self._reports else "/games"

    def _read_afresh(self, number: int) -> Record:
        _, record = next(read_games(*self._places[number]))
        return record

    def _find(self, number: str) -> Record | None:
        is_listed = number.isdecimal() and len(number) < 20 and int(number) in self._outcomes
        return self._read(int(number)) if is_listed else None

    def _forfeit_in(self, number: str) -> str:
        outcome = self._outcomes[int(number)]
        return f"{outcome.forfeiter} forfeits: {outcome.fault}" if outcome.forfeiter else ""

    def report(self, number: int) -> HTMLResponse:
        def link(*names: str) -> str:
            chosen = dict(zip(("agent", "rival"), map(shown_name, names), strict=False))
            return f"/games?{urlencode({'report': number} | chosen)}"

        if not 1 <= number <= len(self._reports):
            raise Refusal(NO_SUCH_PAGE, status=404)
        text = self._reports[number - 1].html(link)
        return HTMLResponse(text, headers={"Content-Security-Policy": _REPORT_POLICY})

    def games(self, wanted: Annotated[Filter, Query()]) -> Any:
        """One page of the games that pass the filter, and what else the filter could say."""
        games = self._counted_by(wanted.report)
        names = sorted({name for outcome in games.values() for name in outcome.agents})
        agent, rival = original_name(wanted.agent, names), original_name(wanted.rival, names)
        results = {
            number: _results(outcome, agent)
            for number, outcome in games.items()
            if all(name in outcome.agents for name in (agent, rival) if name)
        }
        found = [one for one in results if not wanted.result or wanted.result in results[one]]
        pages = max(math.ceil(len(found) / PAGE_SIZE), 1)
        shown = min(max(wanted.page, 1), pages)
        numbers = found[(shown - 1) * PAGE_SIZE : shown * PAGE_SIZE]
        return {
            "games": [_describe(one, games[one], self._places[one][0]) for one in numbers],
            "found": len(found),
            "page": shown,
            "pages": pages,
            "results": Counter(result for some in results.values() for result in some),
            "agents": names,
            "reports": [report.place.resolve().name for report in self._reports],
        }

    def _counted_by(self, report: int) -> dict[int, Outcome]:
        numbers = self._reports[report - 1].numbers if 1 <= report <= len(self._reports) else None
        if numbers is None:
            return self._outcomes
        return {number: one for number, one in self._outcomes.items() if number in numbers}


def _results(outcome: Outcome, agent: str) -> list[str]:
    """The filter's results that fit a game. `won` and `lost` are the agent's, if one is named."""
    results = [] if outcome.forfeiter is None else ["forfeited"]
    if not outcome.winners:
        results.append("undecided")
    elif agent:
        has_won = any(outcome.agents[seat] == agent for seat in outcome.winners)
        results.append("won" if has_won else "lost")
    return results


def _describe(number: int, outcome: Outcome, source: Path) -> dict[str, Any]:
    seats = [
        {"name": name, "total": total, "has_won": seat in outcome.winners}
        for seat, (name, total) in enumerate(zip(outcome.agents, outcome.totals, strict=True))
    ]
    return {
        "number": number,
        "seats": seats,
        "forfeiter": outcome.forfeiter,
        "is_over": outcome.is_over,
        "rules": outcome.rules and rules_in_words(outcome.rules),
        "file": source.stem,
    }
