"""The routes of `rummy play`. The server holds each match; the page gets only its seat's view."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from rummy_agents.review import advise, view_of
from rummy_app.table.match_folder import FinishedMatches, MatchFolder
from rummy_app.table.roster import Roster
from rummy_app.table.saved_match import SavedMatch
from rummy_app.web.describing import describe, describe_advice, describe_end, describe_line
from rummy_app.web.gestures import Gesture, SeveralWays, Turn, moves_of
from rummy_app.web.names import PageResponse, original_name
from rummy_app.web.replaying import replay_routes
from rummy_app.web.rules_menu import ChosenRules, ChosenTable, RulesMenu
from rummy_env import Game, InputError, Record
from rummy_env.errors import printable
from rummy_env.inputs import PathLike
from rummy_env.render import Scene

MAX_OPEN = 32  # beyond this, the match idle longest is closed; it reopens from its record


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
        self._open: OrderedDict[str, SavedMatch] = OrderedDict()
        self._lock = threading.Lock()

    def routes(self) -> APIRouter:
        router = replay_routes(self._finished, self._roster)
        router.get("/options")(self.options)
        router.post("/rules")(self._rules_menu.describe)
        router.post("/advice")(self.advise)
        router.get("/matches")(self.saved)
        router.post("/matches")(self.create)
        router.get("/matches/{name}")(self.show)
        router.get("/matches/{name}/deals/{deal}")(self.deal_end)
        router.post("/matches/{name}/move")(self.move)
        router.post("/matches/{name}/advance")(self.advance)
        router.get("/matches/{name}/hint")(self.hint)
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
        return advice.to_dict() | {"moves": moves, "caution": caution}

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
        with self._lock:
            return self._state(self._keep(match))

    def show(self, name: str) -> Any:
        with self._lock:
            return self._state(self._find(name))

    def deal_end(self, name: str, deal: int) -> Any:
        with self._lock:
            return describe_end(self._find(name).record, deal)

    def move(self, name: str, gesture: Gesture) -> Any:
        def play(match: SavedMatch) -> None:
            match.require_turn()
            match.play(moves_of(gesture, match.game))

        try:
            return self._change(name, gesture.turn, play)
        except SeveralWays as several:
            return PageResponse({"error": str(several), "ways": several.melds}, 422)

    def advance(self, name: str, seen: Turn) -> Any:
        """Play one bot's move. The page asks for each, and so sets the pace."""
        return self._change(name, seen.turn, SavedMatch.play_bot)

    def hint(self, name: str, agent: str) -> Any:
        with self._lock:
            match = self._find(name)
            match.require_turn()
            view, turn = match.view, len(match.game.moves)
        advice = self._roster.advice(original_name(agent, self._roster.names), view)
        return describe_advice(advice, view) | {"turn": turn}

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
            "advisers": self._roster.offer(),
        }

    def _find(self, name: str) -> SavedMatch:
        if name in self._open:
            return self._keep(self._open[name])
        if (record := self._folder.get(name)) is None:
            raise InputError("there is no such match: start a new one")
        absent = [one for one in dict.fromkeys(record.agents[1:]) if one not in self._roster.names]
        if absent and not record.game().over:
            raise InputError(
                f"to go on with this match, run rummy play {printable(' '.join(absent))}"
            )
        return self._keep(SavedMatch(record, self._roster, self._folder.path_of(name)))

    def _keep(self, match: SavedMatch) -> SavedMatch:
        self._open[match.path.stem] = match
        self._open.move_to_end(match.path.stem)
        if len(self._open) > MAX_OPEN:
            self._open.popitem(last=False)
        return match


def _summary(name: str, record: Record) -> dict[str, Any]:
    game = record.game()
    return {
        "name": name,
        "opponents": record.agents[1:],
        "rules": str(record.rules),
        "totals": game.totals[: record.rules.sides],
        "deals": len(game.deal_scores),
        "over": game.over,
        "winners": game.winners,
    }
