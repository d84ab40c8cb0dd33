"""The routes of `rummy replay --web`."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter

from rummy_app.table.roster import Roster
from rummy_app.table.story import Story
from rummy_app.web.describing import describe
from rummy_env import InputError, Record
from rummy_env.render.replay import scene_of
from rummy_env.schema import whole

MAX_GAMES = 200


def replay_routes(
    records: Mapping[int, Record], roster: Roster, first_seat: int | None
) -> APIRouter:
    router = APIRouter()

    def story_at(number: int, step: int) -> Story:
        if number not in records:
            raise InputError(f"game {number} is not among those that were opened")
        moves = records[number].moves
        story = Story(records[number].start())
        for move in moves[: whole("step", step, 0, len(moves))]:
            story.play(move)
        return story

    @router.get("/games")
    def games() -> Any:
        listed = [
            {"number": n, "names": r.agents, "moves": len(r.moves)} for n, r in records.items()
        ]
        return {"games": listed, "agents": roster.names, "seat": first_seat}

    @router.get("/games/{number}/{step}")
    def moment(number: int, step: int, seat: int | None = None) -> Any:
        story, record = story_at(number, step), records[number]
        played = str(record.moves[step]) if step < len(record.moves) else None
        state = describe(scene_of(story.game, seat, record), story)
        return state | {"played": played, "legal": []}

    @router.get("/games/{number}/{step}/advice")
    def advice(number: int, step: int, agent: str) -> Any:
        game = story_at(number, step).game
        if game.over:
            raise InputError("the match is over")
        return roster.advice(agent, game.view(game.to_move))

    return router
