from rummy_app.commands import flags
from rummy_app.commands.results import print_result


def review(
    records: flags.Name,
    /,
    *,
    game: flags.Integer | None = None,
    games: flags.Integer | None = None,
    seat: flags.Integer | None = None,
    worst: flags.Integer = 5,
    adviser: flags.AgentName = "champion",
    seed: flags.Integer = 0,
    workers: flags.Integer | None = None,
    json: flags.Json = False,
) -> None:
    """Find the mistakes in recorded games, and what each one cost.

    For example, after `rummy play`: `rummy review games --seat 0`

    Args:
        records: A file of records, a folder of such files, or a tournament's folder.
        game: Review only this game, counting from 1.
        games: Review only this many games, evenly spaced among them all.
        seat: Review only this seat's decisions, counting from 0.
        worst: How many mistakes to show.
        adviser: The agent that plays the moves out, to find what each is worth.
        seed: Decides how the cards that a player could not see are dealt.
        workers: How many threads share the work. By default there is one for each core.
    """
    from rummy_agents.arena import progress_bar
    from rummy_agents.review import Reviews, read_games, review_each
    from rummy_env import InputError
    from rummy_env.inputs import integer

    for name, number in flags.given(game=game, games=games).items():
        integer(f"--{name}", number, 1, 10**9)
    integer("--worst", worst, 0, 10**9)
    if game and games:
        raise InputError("--game and --games cannot be combined: drop one of them")
    chosen = dict(read_games(records, game, most=games))
    moves = sum(len(record.moves) for record in chosen.values())
    reviews, shown = {}, 0

    def show_progress(done: int, _: int) -> None:
        nonlocal shown
        advance(done - shown)
        shown = done

    try:
        with progress_bar(moves, shown=True, unit="moves") as advance:
            for number, found in review_each(
                chosen, adviser, seat=seat, seed=seed, workers=workers, progress=show_progress
            ):
                reviews[number] = found
    finally:  # a tournament takes long, so Ctrl-C still shows the games that are done
        if reviews:
            print_result(Reviews(reviews, worst), json)
