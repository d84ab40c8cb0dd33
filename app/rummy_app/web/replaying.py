"""The routes of the replay page, for `rummy replay --web` and the finished matches of a table."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel

from rummy_app.table.roster import Roster
from rummy_app.table.wording import distinct_names
from rummy_app.web.describing import describe, describe_advice, describe_end, describe_move
from rummy_app.web.responses import original_name, page
from rummy_app.web.reviewing import Reviewer
from rummy_env import Game, InputError, Record, View
from rummy_env.inputs import integer
from rummy_env.records import scene_of


class Judge(BaseModel):
    agent: str


def replay_routes(
    find: Callable[[str], Record | None],
    roster: Roster,
    first_seat: int | None = None,
    first_deal: int | None = None,
    forfeit_in: Callable[[str], str] = lambda number: "",
) -> APIRouter:
    """`find` takes a game's number in a file, or its name as a saved match."""
    router, reviewer = APIRouter(), Reviewer(roster)
    router.get("/review")(page("replay.html"))

    def record_of(number: str) -> Record:
        if (record := find(number)) is None:
            raise InputError("there is no such game here, or it is still being played")
        return record

    def game_at(record: Record, step: int) -> Game:
        return record.game(integer("step", step, 0, len(record.moves)))

    @router.get("/api/games/{number}")
    def course(number: str) -> Any:
        opening = {"advisers": roster.offer(), "seat": first_seat, "deal": first_deal}
        return _course(record_of(number)) | opening | {"forfeit": forfeit_in(number)}

    @router.post("/api/games/{number}/review")
    def review(number: str, judge: Judge, request: Request) -> Any:
        agent = original_name(judge.agent, roster.names)
        return reviewer.poll(record_of(number), agent, request.app.state.closing)

    @router.get("/api/games/{number}/deals/{deal}")
    def deal_end(number: str, deal: int) -> Any:
        return describe_end(record_of(number), deal)

    @router.get("/api/games/{number}/{step}")
    def moment(number: str, step: int, seat: int | None = None) -> Any:
        record = record_of(number)
        game = game_at(record, step)
        state = describe(scene_of(game, seat, record), game) | {"legal": (), "played": None}
        if step == len(record.moves):
            return state
        played = describe_move(record.moves[step], game.view(game.to_move))
        return state | {"played": played["move"], "coming": played}

    @router.get("/api/games/{number}/{step}/advice")
    def advice(number: str, step: int, agent: str) -> Any:
        game = game_at(record_of(number), step)
        if game.over:
            raise InputError("the match is over")
        view = game.view(game.to_move)
        return describe_advice(roster.advice(original_name(agent, roster.names), view), view)

    return router


def _course(record: Record) -> dict[str, Any]:
    """The steps at which deals end, and after each step every side's total and tabled points."""
    game, rules = record.start(), record.rules
    sides = [rules.seats_of(side) for side in range(rules.sides)]
    views = [game.view(0)]
    for move in record.moves:
        game.play(move)
        views.append(game.view(0))

    def points(view: View, seats: tuple[int, ...]) -> int:
        tabled = 0 if view.phase == "over" else sum(view.melded[seat] for seat in seats)
        return view.totals[seats[0]] + tabled

    return {
        "labels": distinct_names(record.agents),
        "sides": sides,
        "moves": len(record.moves),
        "over": game.over,
        "target": rules.target,
        "ends": [at for at in range(1, len(views)) if views[at].deals > views[at - 1].deals],
        "points": [[points(view, seats) for view in views] for seats in sides],
    }
