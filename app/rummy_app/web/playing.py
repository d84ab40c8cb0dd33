"""The routes of `rummy play`. The server holds each match; the page gets only its seat's view."""

import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from rummy_app.table.roster import Roster
from rummy_app.table.saved_match import NAME_PATTERN, SEAT, SavedMatch
from rummy_app.table.seating import possible_tables, table_rules
from rummy_app.web.describing import describe
from rummy_app.web.names import PageResponse, original_name
from rummy_env import IllegalMove, InputError, Move, Rules, read_records
from rummy_env.errors import unknown
from rummy_env.game.cards import parse_cards
from rummy_env.game.melding import Ways, lay_off_ways, meld_ways
from rummy_env.inputs.validate import integer
from rummy_env.render import Scene

MAX_OPEN = 32  # beyond this, the match idle longest is closed; it reopens from its record


class NewMatch(BaseModel):
    rules: str
    opponents: Annotated[list[str], Field(min_length=1, max_length=7)]
    partners: bool = False


class Turn(BaseModel):
    turn: int  # the number of moves that the page has seen


class Gesture(Turn):
    """A `move` in notation; or `cards`, laid as a new meld or `onto` the meld of that number."""

    move: str | None = None
    cards: list[str] = []
    onto: int | None = None
    way: int | None = None  # which of the `ways` to name the jokers, once the page has asked


class SeveralWays(IllegalMove):
    def __init__(self, ways: Ways) -> None:
        super().__init__("say which card each joker stands for")
        self.melds = list(ways)


class Lobby:
    def __init__(
        self, roster: Roster, rules: str, opponents: Sequence[str], folder: Path, seed: int | None
    ) -> None:
        self._roster, self._folder, self._seed = roster, folder, seed
        self._rules = list(dict.fromkeys([rules, "classic", "family", "pagat", "house"]))
        self._tables = [list(map(self._table, possible_tables(one))) for one in self._rules]
        self._opponents = list(opponents)
        self._open: OrderedDict[str, SavedMatch] = OrderedDict()
        self._lock = threading.Lock()

    def routes(self) -> APIRouter:
        router = APIRouter()
        router.get("/options")(self.options)
        router.post("/matches")(self.create)
        router.get("/matches/{name}")(self.show)
        router.post("/matches/{name}/move")(self.move)
        router.post("/matches/{name}/advance")(self.advance)
        router.get("/matches/{name}/hint")(self.hint)
        return router

    def options(self) -> Any:
        return {
            "rules": self._rules,
            "agents": self._roster.names,
            "opponents": self._opponents,
            "tables": self._tables,  # for each of the rules
        }

    def _table(self, rules: Rules) -> dict[str, Any]:
        return {
            "players": rules.players,
            "partners": rules.partners,
            "partner": rules.seats_of(rules.side_of(SEAT))[-1] if rules.partners else None,
            "offer": self._roster.offer(rules),
        }

    def create(self, wanted: NewMatch) -> Any:
        source = original_name(wanted.rules, self._rules)
        if source not in self._rules:  # never a file that a page names
            raise unknown("rules", source, self._rules)
        opponents = [original_name(name, self._roster.names) for name in wanted.opponents]
        rules = table_rules(source, len(opponents) + 1, wanted.partners)
        match = SavedMatch.new(rules, opponents, self._roster, self._folder, self._seed)
        with self._lock:
            return self._state(self._keep(match))

    def show(self, name: str) -> Any:
        with self._lock:
            return self._state(self._find(name))

    def move(self, name: str, gesture: Gesture) -> Any:
        try:
            return self._change(name, gesture.turn, lambda s: s.play(_moves(s, gesture)))
        except SeveralWays as several:
            return PageResponse({"error": str(several), "ways": several.melds}, 422)

    def advance(self, name: str, seen: Turn) -> Any:
        """Play one bot's move. The page asks for each, and so sets the pace."""
        return self._change(name, seen.turn, lambda s: s.play_bot() if s.awaits_bot else None)

    def hint(self, name: str, agent: str) -> Any:
        agent = original_name(agent, self._roster.names)
        with self._lock:
            match = self._find(name)
            match.require_turn()
            return self._roster.advice(agent, match.view) | {"turn": len(match.game.moves)}

    def _change(self, name: str, turn: int, change: Callable[[SavedMatch], None]) -> Any:
        with self._lock:
            match = self._find(name)
            if turn != len(match.game.moves):
                stale = {"error": "the game has moved on", "state": self._state(match)}
                return PageResponse(stale, 409)
            change(match)
            return self._state(match)

    def _state(self, match: SavedMatch) -> dict[str, Any]:
        return describe(Scene(match.view, names=match.names), match.game) | {
            "name": match.path.stem,
            "notice": match.notice,
            "advisers": self._roster.offer(match.game.rules),
        }

    def _find(self, name: str) -> SavedMatch:
        if name in self._open:
            return self._keep(self._open[name])
        path = self._folder / f"{name}.jsonl"
        saved = (
            re.fullmatch(NAME_PATTERN, name) and path.is_file() and next(read_records(path), None)
        )
        if not saved:
            raise InputError("there is no such match: start a new one")
        return self._keep(SavedMatch(saved, self._roster, path))

    def _keep(self, match: SavedMatch) -> SavedMatch:
        self._open[match.path.stem] = match
        self._open.move_to_end(match.path.stem)
        if len(self._open) > MAX_OPEN:
            self._open.popitem(last=False)
        return match


def _moves(match: SavedMatch, gesture: Gesture) -> Sequence[Move | str]:
    match.require_turn()
    if gesture.move is not None:
        return [gesture.move]
    cards, melds = parse_cards(gesture.cards), match.view.melds
    if gesture.onto is None:
        ways = meld_ways(match.game, cards)
    else:
        meld = melds[integer("onto", gesture.onto, 0, len(melds) - 1)]
        ways = lay_off_ways(match.game, meld, cards)
    if gesture.way is None and len(ways) > 1:
        raise SeveralWays(ways)
    return list(ways.values())[integer("way", gesture.way or 0, 0, len(ways) - 1)]
