"""The routes of `rummy replay --web`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fastapi import APIRouter

from rummy_app.table.roster import Roster
from rummy_app.web.describing import describe
from rummy_app.web.names import original_name
from rummy_env import Game, InputError, Record
from rummy_env.inputs.validate import integer
from rummy_env.records.replay import scene_of

MAX_GAMES = 200


def replay_routes(
    records: Mapping[int, Record], roster: Roster, first_seat: int | None
) -> APIRouter:
    router = APIRouter()

    def game_at(number: int, step: int) -> Game:
        if number not in records:
            raise InputError(f"game {number} is not among those that were opened")
        moves = records[number].moves
        return replace(records[number], moves=moves[: integer("step", step, 0, len(moves))]).game()

    @router.get("/games")
    def games() -> Any:
        listed = [
            {
                "number": n,
                "names": r.agents,
                "moves": len(r.moves),
                "advisers": roster.offer(r.rules),
            }
            for n, r in records.items()
        ]
        return {"games": listed, "agents": roster.names, "seat": first_seat}

    @router.get("/games/{number}/{step}")
    def moment(number: int, step: int, seat: int | None = None) -> Any:
        game, record = game_at(number, step), records[number]
        played = str(record.moves[step]) if step < len(record.moves) else None
        state = describe(scene_of(game, seat, record), game)
        return state | {"played": played, "legal": []}

    @router.get("/games/{number}/{step}/advice")
    def advice(number: int, step: int, agent: str) -> Any:
        game = game_at(number, step)
        if game.over:
            raise InputError("the match is over")
        return roster.advice(original_name(agent, roster.names), game.view(game.to_move))

    return router
