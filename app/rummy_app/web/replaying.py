"""The routes of the replay page, for `rummy replay --web` and the finished matches of a table."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel

from rummy_app.table.roster import DEFAULT_AGENT, Roster
from rummy_app.table.wording import distinct_names
from rummy_app.web.describing import describe, describe_advice, describe_end, describe_move
from rummy_app.web.responses import original_name
from rummy_app.web.reviewing import Reviewer
from rummy_env import Game, InputError, Record, View
from rummy_env.inputs import integer
from rummy_env.records import scene_of, transcript

MAX_GAMES = 200


class Judge(BaseModel):
    agent: str


def routes_for_games(
    games: Iterator[tuple[int, Record]], agents: Sequence[str], seat: int | None, deal: int | None
) -> APIRouter:
    """The routes of `rummy replay --web`. Errors and compiling come now, before the page."""
    records = dict(itertools.islice(games, MAX_GAMES))
    if next(games, None):
        print(f"Showing the first {MAX_GAMES} games; --game N opens any other.")
    first = next(iter(records.values()))
    roster = Roster(agents)
    roster.check(agents[0] if agents else DEFAULT_AGENT, first.rules)
    next(transcript(first, seat, deal, colour=False))  # refuses a seat or deal that it lacks
    return replay_routes(records, roster, seat, deal)


def replay_routes(
    records: Mapping[int, Record] | Mapping[str, Record],
    roster: Roster,
    first_seat: int | None = None,
    first_deal: int | None = None,
) -> APIRouter:
    """`records` go by their numbers in a file, or by their names as saved matches."""
    router, reviewer = APIRouter(), Reviewer(roster)

    def record_of(number: str) -> Record:
        key: Any = int(number) if number.isdecimal() and len(number) < 20 else number
        if (record := records.get(key)) is None:
            raise InputError("there is no such game here, or it is still being played")
        return record

    def game_at(record: Record, step: int) -> Game:
        return record.game(integer("step", step, 0, len(record.moves)))

    @router.get("/games")
    def games() -> Any:
        offer = roster.offer()
        listed = [
            {"number": key, "names": record.agents, "moves": len(record.moves), "advisers": offer}
            for key, record in records.items()
        ]
        return {"games": listed, "agents": roster.names, "seat": first_seat, "deal": first_deal}

    @router.get("/games/{number}")
    def course(number: str) -> Any:
        return _course(record_of(number))

    @router.post("/games/{number}/review")
    def review(number: str, judge: Judge, request: Request) -> Any:
        agent = original_name(judge.agent, roster.names)
        return reviewer.poll(record_of(number), agent, request.app.state.closing)

    @router.get("/games/{number}/deals/{deal}")
    def deal_end(number: str, deal: int) -> Any:
        return describe_end(record_of(number), deal)

    @router.get("/games/{number}/{step}")
    def moment(number: str, step: int, seat: int | None = None) -> Any:
        record = record_of(number)
        game = game_at(record, step)
        state = describe(scene_of(game, seat, record), game) | {"legal": (), "played": None}
        if step == len(record.moves):
            return state
        played = describe_move(record.moves[step], game.view(game.to_move))
        return state | {"played": played["move"], "coming": played}

    @router.get("/games/{number}/{step}/advice")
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
        "over": game.over,
        "target": rules.target,
        "ends": [at for at in range(1, len(views)) if views[at].deals > views[at - 1].deals],
        "points": [[points(view, seats) for view in views] for seats in sides],
    }
