"""A tournament's settings, given as arguments or in a TOML file."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field, field_validator

from rummy_agents.arena.matches import MAX_MATCHES
from rummy_agents.arena.statistics.results import SECRET
from rummy_agents.sandbox.limits import MEMORY, SECONDS_PER_MOVE, Limits
from rummy_env import MAX_PLAYERS, InputError, Rules
from rummy_env.errors import quoted
from rummy_env.inputs import MAX_SEED, PathLike, error_context, find_config, integer, read_toml
from rummy_env.settings import Settings


class TournamentSettings(Settings):
    """What a tournament's folder remembers. `tournament` says what each one means."""

    matches: int = Field(default=200, ge=1, le=MAX_MATCHES)
    rules: Any = "classic"  # as written in a config, and `Rules` in a plan
    seed: int | str | None = None  # for None, see `Dealer`
    budget: int | None = Field(default=None, ge=1, le=MAX_MATCHES)
    against_field: bool = False
    seconds_per_move: float = SECONDS_PER_MOVE
    seconds_per_match: float | None = None
    memory: int = MEMORY
    retire_after: int = 5

    @property
    def limits(self) -> Limits:
        return Limits(self.seconds_per_move, self.seconds_per_match, self.memory, self.retire_after)

    def model_post_init(self, _: Any) -> None:
        _ = self.limits  # which check their own ranges, since a bot's process does without pydantic

    @field_validator("rules")
    @classmethod
    def _check_rules(cls, rules: Any) -> Any:
        Rules.load(rules)
        return rules  # as written, since `players` may yet fill in what it leaves open

    @field_validator("seed", mode="plain")
    @classmethod
    def _check_seed(cls, seed: Any) -> int | str | None:
        if not isinstance(seed, str):
            return None if seed is None else integer("seed", seed, 0, MAX_SEED)
        if seed.strip().lower() != SECRET:
            raise InputError(f"seed must be a whole number or {SECRET}, not {quoted(seed)}")
        return SECRET


class _Config(TournamentSettings):
    agents: Any = Field(default=None, validate_default=True)
    players: int | None = Field(default=None, ge=2, le=MAX_PLAYERS)

    @field_validator("agents")
    @classmethod
    def _check_agents(cls, agents: Any) -> Any:
        names = list(agents.values()) if isinstance(agents, Mapping) else agents
        if isinstance(names, list) and all(isinstance(name, str) for name in names):
            return agents
        found = "but it is missing" if agents is None else f"not {quoted(agents)}"
        raise InputError(f'agents must be a list such as ["expert", "greedy"], {found}')


def read_config(name: PathLike) -> dict[str, Any]:
    """The arguments for `tournament` in a file or a shipped config."""
    path = find_config("tournaments", name)
    with error_context(path):
        config = _Config(**read_toml(path))
    return config.model_dump(exclude_unset=True)
