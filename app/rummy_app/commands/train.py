from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

from rummy_app.commands.flags import AgentName, Folder, Integer, Name, number_or
from rummy_app.commands.results import INTERRUPTED


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class RunFlags:
    """The flags of any training run, under the names of `rummy_train.train`'s keywords."""

    out: Folder | None = None
    """The run's folder. By default it is a new one in `runs/`."""
    minutes: Annotated[float | None, Parameter(metavar="M")] = None
    """The training time of the whole run. By default the config decides."""
    seed: Integer | None = None
    """Decides the first weights and the deals. By default the config decides."""
    device: Annotated[str | None, Parameter(metavar="DEVICE")] = None
    """`auto`, `cpu`, `cuda` or `cuda:1`. It is `auto` unless the config says otherwise."""
    start_from: AgentName | None = None
    """Begin with this agent's weights if they fit, and else imitate it. A `.jsonl` file of games
    is imitated too."""
    overrides: Annotated[
        tuple[str, ...], Parameter(name="--set", metavar="KEY=VALUE", consume_multiple=1)
    ] = ()
    """Change any setting of the config, as in `ppo.entropy=0.01`. It may be repeated."""
    processes: Annotated[int | str, number_or("auto")] = "auto"
    """How many processes train. `auto` is one for each core, or for each GPU."""


NO_FLAGS = RunFlags()


def train(config: Name | None = None, /, *, run: RunFlags = NO_FLAGS, resume: bool = False) -> int:
    """Train an agent by self-play.

    For example: `rummy train --out runs/first --minutes 3`

    Args:
        config: A TOML file, or the name of a shipped config. Without one, the config is `default`.
            With `--resume`, it may be the folder of the run.
        resume: Continue the run that is named, or else the latest one.
    """
    import rummy_train

    result = rummy_train.train(config, resume=resume, **vars(run))
    if not rummy_train.is_follower():  # of several processes, only the first reports
        print(f"\n{result}")
    return 0 if result.finished else INTERRUPTED
