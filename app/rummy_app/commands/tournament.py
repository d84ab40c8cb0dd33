import warnings
from dataclasses import dataclass
from typing import Annotated

from cyclopts import Group, Parameter

from rummy_app.commands import flags
from rummy_app.commands.results import print_result

_SEVERAL = Parameter(consume_multiple=1)
_GROUP = Group(
    "Settings",
    help="One that you leave out keeps its value in the config or the stored tournament. Only "
    "where neither has one does its default apply. The default rules are `classic`.",
)


@Parameter(name="*", group=_GROUP)
@dataclass(frozen=True, kw_only=True)
class SettingFlags:
    matches: flags.Integer | None = None
    """How many matches each table plays: by default 200, or 20 for a folder of bots."""
    budget: flags.Integer | None = None
    """Instead of a round robin, spend this many matches in all, on the tables that tell most about
    the ratings."""
    against_field: bool = False
    """Instead of a round robin, the first agent meets each of the others."""
    rules: flags.RulesName | None = None
    players: flags.Integer | None = None
    """How many seats each table has."""
    seed: Annotated[int | str | None, flags.number_or("secret")] = None
    """Decides the deals. By default it is `secret` if any entrant runs its own code, and
    otherwise 0."""
    seconds_per_move: flags.Seconds | None = None
    """A bot that takes longer over a move forfeits the match. By default it is 10."""
    seconds_per_match: flags.Seconds | None = None
    """A bot that thinks for longer over a whole match forfeits it. By default there is no such
    limit, but for a folder of bots it is 60 times the limit for a move."""
    memory: Annotated[flags.Integer | None, Parameter(metavar="MB")] = None
    """How much a bot's process may allocate, on Linux: by default 4096. 0 sets no limit."""
    retire_after: flags.Integer | None = None
    """Retire a bot once it has forfeited this many matches, if they are over half of those that it
    has played: by default 5. 0 never retires one."""


_NO_FLAGS = SettingFlags()


def tournament(
    agents: list[flags.Name],
    /,
    *,
    out: flags.Folder | None = None,
    add: Annotated[tuple[flags.AgentName, ...], _SEVERAL] = (),
    drop: Annotated[tuple[str, ...], _SEVERAL, Parameter(metavar="NAME...")] = (),
    replace: bool = False,
    workers: flags.Workers = "auto",
    ray: Annotated[str | None, Parameter(metavar="ADDRESS")] = None,
    json: flags.Json = False,
    settings: SettingFlags = _NO_FLAGS,
) -> None:
    """Rate many agents, and write a report.

    For example: `rummy tournament runs/mine/checkpoints expert greedy`

    Args:
        agents: Agents, and folders of bots such as a run's `checkpoints`. Or else one TOML file,
            one shipped config such as `baselines`, one run, whose kept snapshots then play, or the
            folder of an earlier tournament.
        out: The tournament's folder. The settings stored there stand, and its matches are not
            played again. By default it is `tournaments/latest`; for a folder of bots,
            `tournaments/` and that folder's name; and for one run, `tournament` within it.
        add: Enter these latecomers into the stored field, under the stored settings.
        drop: Take these entrants out of the field. With `--add`, this replaces an entrant.
        replace: Publish the table even if the last one had more agents, other rules or another
            seed.
        ray: Play on this Ray cluster: `HOST:PORT` or `auto`.
    """
    from rummy_agents import arena
    from rummy_env.errors import printable, shell_word

    given = flags.given(replace=replace, workers=workers, ray=ray, **vars(settings))
    sources, latecomers = list(map(str, agents)), list(map(str, add))
    warnings.simplefilter("ignore", arena.ForfeitWarning)  # the result shows them
    result = arena.run_tournament(sources, out, add=latecomers, drop=drop, progress=True, **given)
    print_result(result, json)
    if not json:
        print(f"Report: {printable(result.report)}")
        print(f"Games:  rummy replay {shell_word(result.folder)} --web")
