"""`rummy review`."""

from argparse import Namespace

from rummy_agents.arena import progress_bar
from rummy_agents.review import (
    WORST,
    Adviser,
    Review,
    Reviews,
    each_review,
    games_in,
    spaced_games_in,
)
from rummy_app.commands.common import print_result
from rummy_env import Record
from rummy_env.inputs import integer

_MOST = 10**9


def run(arguments: Namespace) -> None:
    worst = WORST if arguments.worst is None else integer("--worst", arguments.worst, 0, _MOST)
    records, adviser = _chosen_games(arguments), Adviser(arguments.adviser, arguments.seed)
    games: dict[int, Review] = {}
    moves = sum(len(record.moves) for record in records.values())
    try:
        with progress_bar(moves, shown=True, unit="moves") as advance:
            reviews = each_review(records, adviser, arguments.seat, arguments.workers, advance)
            for number, game in reviews:
                games[number] = game
    finally:  # a tournament takes long, so Ctrl-C still shows the games that are done
        if games:
            print_result(Reviews(games, worst), arguments.json)


def _chosen_games(arguments: Namespace) -> dict[int, Record]:
    if arguments.game is not None:
        return dict(games_in(arguments.records, integer("--game", arguments.game, 1, _MOST)))
    if arguments.games is not None:
        return dict(
            spaced_games_in(arguments.records, integer("--games", arguments.games, 1, _MOST))
        )
    return dict(games_in(arguments.records))
