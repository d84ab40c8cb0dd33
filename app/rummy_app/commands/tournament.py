"""`rummy tournament`."""

import warnings
from typing import Annotated

from cyclopts import Parameter

from rummy_app.commands import flags
from rummy_app.commands.results import print_result

_SEVERAL = Parameter(consume_multiple=1)


def tournament(
    agents: list[flags.Name],
    /,
    *,
    out: flags.Folder | None = None,
    add: Annotated[tuple[flags.AgentName, ...], _SEVERAL] = (),
    drop: Annotated[tuple[str, ...], _SEVERAL, Parameter(metavar="NAME...")] = (),
    replace: bool = False,
    matches: flags.Integer | None = None,
    budget: flags.Integer | None = None,
    against_field: bool = False,
    rules: flags.RulesName | None = None,
    players: flags.Integer | None = None,
    seed: Annotated[flags.IntegerOrWord | None, Parameter(metavar="SEED")] = None,
    workers: flags.Workers = "auto",
    ray: Annotated[str | None, Parameter(metavar="ADDRESS")] = None,
    seconds_per_move: flags.Seconds | None = None,
    seconds_per_match: flags.Seconds | None = None,
    memory: Annotated[flags.Integer | None, Parameter(metavar="MB")] = None,
    retire_after: flags.Integer | None = None,
    json: flags.Json = False,
) -> None:
    """Rate many agents, and write a report.

    For example: `rummy tournament runs/mine/checkpoints expert greedy --out tournaments/mine`

    A flag that you leave out keeps the value that the config or the stored tournament has. Only
    where neither has one do the defaults below apply, and the rules are then `classic`.

    Args:
        agents: Agents, and folders of bots such as a run's `checkpoints`. Or else one TOML file,
            one shipped config such as `baselines`, or the folder of an earlier tournament.
        out: The tournament's folder. The settings stored there stand, and its matches are not
            played again. By default it is `tournaments/latest`, or for a folder of bots,
            `tournaments/` and that folder's name.
        add: Enter these latecomers into the stored field, under the stored settings.
        drop: Take these entries out of the field. With `--add`, this replaces an entry.
        replace: Publish the table even if the last one had more agents, other rules or another
            seed.
        matches: How many matches each table plays: by default 200, or 20 for a folder of bots.
        budget: Instead of a round robin, spend this many matches in all, on the tables that tell
            most about the ratings.
        against_field: Instead of a round robin, the first agent meets each of the others.
        players: How many seats each table has.
        seed: A number, or `secret`. By default it is secret if any entry runs its own code, and
            otherwise 0.
        ray: Play on this Ray cluster: `HOST:PORT` or `auto`.
        seconds_per_move: A bot that takes longer over a move forfeits the match. By default it is
            10.
        seconds_per_match: A bot that thinks for longer over a whole match forfeits it. By default
            there is no such limit, but for a folder of bots it is 60 times the limit for a move.
        memory: How much a bot's process may allocate, on Linux: by default 4096. 0 sets no limit.
        retire_after: Retire a bot once it has forfeited this many matches, if they are over half
            of those that it has played: by default 5. 0 never retires one.
    """
    from rummy_agents import arena
    from rummy_env.errors import printable

    settings = flags.given(
        replace=replace,
        matches=matches,
        budget=budget,
        against_field=against_field,
        rules=rules,
        players=players,
        seed=seed,
        workers=workers,
        ray=ray,
        seconds_per_move=seconds_per_move,
        seconds_per_match=seconds_per_match,
        memory=memory,
        retire_after=retire_after,
    )
    warnings.simplefilter("ignore", arena.ForfeitWarning)  # the result shows them
    sources, latecomers = list(map(str, agents)), list(map(str, add))
    result = arena.run_tournament(
        sources, out, add=latecomers, drop=drop, progress=True, **settings
    )
    print_result(result, json)
    if not json:
        print(f"Report: {printable(result.report)}")
