"""The routes of `rummy play`. The server holds each match; the page gets only its seat's view."""

import functools
import threading
from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from rummy_agents.review import advise, view_of
from rummy_app.table.match_folder import FinishedMatches, MatchFolder
from rummy_app.table.roster import Roster
from rummy_app.table.saved_match import SavedMatch
from rummy_app.table.wording import plain_name
from rummy_app.web.describing import describe, describe_advice, describe_end, describe_line
from rummy_app.web.gestures import Gesture, Turn, moves_of
from rummy_app.web.option_names import rules_in_words
from rummy_app.web.replaying import replay_routes
from rummy_app.web.responses import Refusal, original_name, page
from rummy_app.web.rules_menu import ChosenRules, ChosenTable, RulesMenu
from rummy_env import Game, InputError, Record
from rummy_env.errors import printable
from rummy_env.inputs import PathLike
from rummy_env.render import Scene

MAX_OPEN = 32  # beyond this, the match idle longest is closed; it reopens from its record
_STALE = "the match has moved on in another tab, so that move was not played"


class NewMatch(ChosenRules):
    opponents: Annotated[list[str], Field(min_length=1, max_length=7)]
    position: dict[str, Any] | None = None  # to play on from


class AdviceRequest(ChosenTable):
    position: dict[str, Any]
    agent: str


class Lobby:
    """The matches of one `rummy play`. Each public method answers one route."""

    def __init__(
        self, roster: Roster, rules: str, opponents: Sequence[str], out: PathLike, seed: int | None
    ) -> None:
        self._roster, self._seed = roster, seed
        self._folder, self._finished = MatchFolder(out), FinishedMatches(out)
        self._rules_menu = RulesMenu(roster, rules)
        self._opponents = list(opponents)
        self._opened = functools.lru_cache(MAX_OPEN)(self._open)
        self._lock = threading.Lock()

    def routes(self) -> APIRouter:
        router = replay_routes(self._finished.get, self._roster)
        router.get("/")(page("play.html"))
        router.get("/advice")(page("position.html"))
        router.get("/api/options")(self.options)
        router.post("/api/rules")(self._rules_menu.describe)
        router.post("/api/advice")(self.advise)
        router.get("/api/matches")(self.saved)
        router.post("/api/matches")(self.create)
        router.get("/api/matches/{name}")(self.show)
        router.get("/api/matches/{name}/deals/{deal}")(self.deal_end)
        router.post("/api/matches/{name}/move")(self.move)
        router.post("/api/matches/{name}/advance")(self.advance)
        router.get("/api/matches/{name}/hint")(self.hint)
        return router

    def options(self) -> Any:
        agents = {"agents": self._roster.names, "opponents": self._opponents}
        return self._rules_menu.offer() | agents

    def advise(self, asked: AdviceRequest) -> Any:
        rules = self._rules_menu.rules_of(asked, asked.players)
        view = view_of(asked.position, rules)
        judge, caution = self._roster.judge(original_name(asked.agent, self._roster.names), rules)
        advice = advise(view, judge)
        moves = [one.to_dict() | describe_line(one.move, one.then, view) for one in advice.moves]
        told = {"moves": moves, "caution": caution, "adviser": plain_name(asked.agent)}
        return advice.to_dict() | told

    def saved(self) -> Any:
        return {"matches": [_summary(name, record) for name, record in self._folder.items()]}

    def create(self, wanted: NewMatch) -> Any:
        opponents = [original_name(name, self._roster.names) for name in wanted.opponents]
        rules = self._rules_menu.rules_of(wanted, len(opponents) + 1)
        if wanted.position is None:
            game = Game(rules, self._seed)
        else:
            game = Game.from_view(view_of(wanted.position, rules), self._seed)
        match = SavedMatch.new(game, opponents, self._roster, self._folder)
        match.save()
        return self.show(match.path.stem)

    def show(self, name: str) -> Any:
        with self._lock:
            return self._state(self._find(name))

    def deal_end(self, name: str, deal: int) -> Any:
        with self._lock:
            return describe_end(self._find(name).record, deal)

    def move(self, name: str, gesture: Gesture) -> Any:
        with self._lock:
            match = self._at_turn(name, gesture.turn)
            match.require_turn()
            match.play(moves_of(gesture, match.game))
            return self._state(match)

    def advance(self, name: str, seen: Turn) -> Any:
        """Play one bot's move. The page asks for each, and so sets the pace."""
        with self._lock:
            match = self._at_turn(name, seen.turn)
            match.play_bot()
            return self._state(match)

    def hint(self, name: str, agent: str) -> Any:
        with self._lock:
            match = self._find(name)
            match.require_turn()
            view, turn = match.view, len(match.game.moves)
        advice = self._roster.advice(original_name(agent, self._roster.names), view)
        return describe_advice(advice, view) | {"turn": turn}

    def _find(self, name: str) -> SavedMatch:
        match = self._opened(name)
        match.catch_up()
        return match

    def _at_turn(self, name: str, turn: int) -> SavedMatch:
        match = self._find(name)
        if turn != len(match.game.moves):
            raise Refusal(_STALE, status=409, state=self._state(match))
        return match

    def _state(self, match: SavedMatch) -> dict[str, Any]:
        return describe(Scene(match.view, names=match.names), match.game) | {
            "name": match.path.stem,
            "notice": match.notice,
            "advisers": self._roster.offer(),
        }

    def _open(self, name: str) -> SavedMatch:
        if (record := self._folder.get(name)) is None:
            raise InputError("there is no such match: start a new one")
        absent = [one for one in dict.fromkeys(record.agents[1:]) if one not in self._roster.names]
        if absent and not record.game().over:
            raise InputError(
                f"to go on with this match, run rummy play {printable(' '.join(absent))}"
            )
        return SavedMatch(record, self._roster, self._folder.path_of(name))


def _summary(name: str, record: Record) -> dict[str, Any]:
    game = record.game()
    return {
        "name": name,
        "opponents": list(map(plain_name, record.agents[1:])),
        "rules": rules_in_words(record.rules),
        "totals": game.totals[: record.rules.sides],
        "deals": len(game.deal_scores),
        "over": game.over,
        "winners": game.winners,
    }
