"""A whole run's settings: how they are checked together, loaded, changed and stored."""

import functools
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, PlainSerializer, PlainValidator, model_validator

from rummy_agents.networks import ModelCard, Payoff
from rummy_env import InputError, Rules
from rummy_env.agent import has_a_method
from rummy_env.errors import quoted
from rummy_env.formats.agent_files import MAX_TEMPERATURE
from rummy_env.inputs import PathLike, error_context, find_config, known_keys, read_toml, real
from rummy_env.settings import Settings
from rummy_train.config.rule_ranges import checked_ranges, draw_rules
from rummy_train.config.section_settings import (
    MAX_AGENTS,
    MAX_ROLLOUT,
    MAX_STEPS,
    Decisions,
    EnvSettings,
    EvaluationSettings,
    LeagueSettings,
    NetworkSettings,
    PpoSettings,
)
from rummy_train.config.stages import changes_of, checked_stages, differences, dotted, may_change
from rummy_train.own_code import OwnCode, beside, is_code, stored_name

SELF, POOL = "self", "pool"  # as opponents: the learner, and its past snapshots
BUILT_IN_LEARNER = OwnCode("ppo", {})
MAX_MORE_RULES = 100
_LEAST_POOL_WITH_EXPLOITERS = 4
MPS_FALLBACK = "PYTORCH_ENABLE_MPS_FALLBACK"  # lets the CPU do what Apple's GPUs cannot


def _agent(value: Any) -> Any:
    """A name, a function or an object."""
    if callable(value) or has_a_method(value):
        return value
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"an agent's name must be text in quotes, not {quoted(value)}")
    return os.fspath(value).strip()


def agent_shares(value: Any, setting: str = "opponents") -> dict[Any, float]:
    """The agents that have a share above 0. A list gives each the same share."""
    if isinstance(value, list | tuple):
        value = dict.fromkeys(value, 1)
    if not isinstance(value, Mapping) or not 1 <= len(value) <= MAX_AGENTS:
        raise InputError(
            f"{setting} must be a table of 1 to {MAX_AGENTS} agents and their shares, such as "
            f"{{ greedy = 1 }}, not {quoted(value)}"
        )
    shares = {}
    for agent, share in zip(map(_agent, value), value.values(), strict=True):
        if isinstance(agent, str) and agent.lower() in (SELF, POOL):
            agent = agent.lower()
        if real(f"{setting}: the share of {quoted(agent)}", share, 0, 1e6):
            shares[agent] = float(share)
    if not shares:
        raise InputError(f"{setting}: give at least one a share above 0")
    return shares


def _stored_shares(shares: dict[Any, float]) -> dict[str, float]:
    stored: dict[str, float] = {}
    for agent, share in shares.items():
        name = _stored_agent(agent)
        if name in stored:  # two objects of one class
            name = f"{name[:-1]} {len(stored) + 1}>"
        stored[name] = share
    return stored


def _stored_agent(agent: Any) -> str:
    return agent if isinstance(agent, str) else stored_name(agent)


def _network(value: Any) -> "NetworkSettings | OwnCode":
    if isinstance(value, NetworkSettings):
        return value
    own = OwnCode.of(value)
    if is_code(own.kind):
        return own
    if not isinstance(value, Mapping):
        raise InputError(f"expected a table of settings, not {quoted(value)}")
    return NetworkSettings(**value)


def _learner(value: Any) -> OwnCode:
    learner = OwnCode.of(value)
    if learner != BUILT_IN_LEARNER and not is_code(learner.kind):
        raise InputError(
            'kind must name a class, as in "mine.py:Learner", or be "ppo", whose settings go under '
            f"[ppo]; not {quoted(value)}"
        )
    return learner


def _stored_section(section: Any) -> dict[str, Any]:
    return dict(section) | {"kind": stored_name(section.kind)}


_Agent = Annotated[Any, PlainValidator(_agent), PlainSerializer(_stored_agent)]
_Rules = Annotated[
    Rules, PlainValidator(lambda rules: Rules.load(rules)), PlainSerializer(Rules.to_dict)
]
_Shares = Annotated[
    dict[Any, float],
    PlainValidator(lambda value, field: agent_shares(value, field.field_name)),
    PlainSerializer(_stored_shares),
]
_Stages = Annotated[Any, PlainValidator(checked_stages)]
_Network = Annotated[Any, PlainValidator(_network), PlainSerializer(_stored_section)]
_Learner = Annotated[Any, PlainValidator(_learner), PlainSerializer(_stored_section)]


class Machine(NamedTuple):
    """The settings that say what a process computes with."""

    device: str
    threads: int
    optimizer: str
    repeats: bool  # exactly, as a budget in steps must


class Judging(NamedTuple):
    """The settings that say how a run's agents are judged."""

    rules: Rules
    seed: int
    opponents: dict[Any, float]
    evaluation: EvaluationSettings
    league: LeagueSettings


class TrainConfig(Settings):
    """A run's settings, which `configs/train/default.toml` lists and explains.

    Give any of them as keywords; a section may be a dict. A count of games or decisions, but for
    `steps`, may be a table with one for `cpu` and one for `gpu`. It then reads as the CPU's.

    Attributes:
        halfway_steps: Above 0, the schedules of the learning rate and the entropy do not depend on
            the budget. They are half over after this many decisions, two thirds over after twice
            as many, and so on without end.
        network: A `NetworkSettings`, or your own module: the module itself, or a table of its class
            as `kind` and its arguments.
        learner: `"ppo"`, or your own `Learner`: its class, or a table of its class as `kind` and
            its arguments.
    """

    minutes: float = Field(default=3.0, ge=0.001, le=100_000)
    steps: int = Field(default=0, ge=0, le=MAX_STEPS)
    halfway_steps: Decisions = 0
    seed: int = Field(default=0, ge=0, le=2**32 - 1)
    device: Annotated[str, AfterValidator(str.lower)] = "auto"
    threads: int = Field(default=0, ge=0, le=256)
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    start_from: _Agent = ""
    imitation: float = Field(default=0.3, ge=0.001, le=1)
    weight_averaging: float = Field(default=0.0, ge=0, le=1)
    temperature: float = Field(default=0.0, ge=0, le=MAX_TEMPERATURE)
    rules: _Rules = Rules()
    more_rules: tuple[_Rules, ...] = ()
    rule_ranges: Annotated[dict[str, Any], PlainValidator(checked_ranges)] = Field(default={})
    drawn_rules: int = Field(default=100, ge=1, le=1000)
    opponents: _Shares = Field(default={SELF: 6.0, "greedy": 0.5, "expert": 3.5})
    partners: _Shares = Field(default={SELF: 1.0})
    env: EnvSettings = EnvSettings()
    network: _Network = NetworkSettings()
    learner: _Learner = BUILT_IN_LEARNER
    ppo: PpoSettings = PpoSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    league: LeagueSettings = LeagueSettings()
    stages: _Stages = ()

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if len(self.more_rules) > MAX_MORE_RULES:
            raise InputError(f"more_rules must be a list of up to {MAX_MORE_RULES} rules")
        rollout = self.env.games * self.ppo.rollout_steps
        if self.learner == BUILT_IN_LEARNER and (
            rollout > MAX_ROLLOUT or rollout % self.ppo.minibatch
        ):
            raise InputError(
                f"env.games times ppo.rollout_steps is {rollout:,}: make it a multiple of "
                f"ppo.minibatch ({self.ppo.minibatch:,}), and at most {MAX_ROLLOUT:,}"
            )
        if self.env.win_weight and self.env.episode != "match":
            raise InputError('env.win_weight needs env.episode = "match": or set it to 0')
        any_players = self.model_card.any_players
        if any_players and self.env.observation != "meld_aware":
            raise InputError(
                f'network.kind "{self.network.kind}" needs env.observation = "meld_aware"'
            )
        if len({rules.players for rules in self.all_rules}) > 1 and not any_players:
            raise InputError('tables of different sizes need a network.kind such as "cards"')
        if set(self.partners) != {SELF} and not any(rules.partners for rules in self.all_rules):
            raise InputError('partners needs rules with partners, such as "pagat:partners=true"')
        if self.league.exploit_every and self.evaluation.pool_size < _LEAST_POOL_WITH_EXPLOITERS:
            raise InputError(
                f"exploiters need an evaluation.pool_size of {_LEAST_POOL_WITH_EXPLOITERS} or more"
            )
        _ = self.by_stage
        return self

    @property
    def by_stage(self) -> "tuple[TrainConfig, ...]":
        """The settings in force at the start, and then in each stage."""
        if not self.stages:
            return (self,)
        configs = [self.changed(stages=())]
        for number, stage in enumerate(self.stages, start=1):
            with error_context(f"stage {number}"):
                configs.append(configs[-1].changed(**changes_of(stage)))
                for key in differences(configs[0].dotted(), configs[-1].dotted()):
                    if not may_change(key):
                        raise InputError(f"{key} cannot change within a run")
        return tuple(configs)

    @functools.cached_property
    def all_rules(self) -> tuple[Rules, ...]:
        """`rules`, `more_rules`, and those that the seed draws from `rule_ranges`."""
        drawn = draw_rules(self.rules, self.rule_ranges, self.drawn_rules, self.seed)
        return (self.rules, *self.more_rules, *drawn)

    @property
    def machine(self) -> Machine:
        """The part that sets a process up."""
        return Machine(self.device, self.threads, self.ppo.optimizer, repeats=self.steps > 0)

    @property
    def judging(self) -> Judging:
        """The part that judges the run's agents."""
        return Judging(self.rules, self.seed, self.opponents, self.evaluation, self.league)

    @property
    def model_card(self) -> ModelCard:
        """What the run's agent files say of themselves."""
        env = self.env
        payoff = Payoff.of_training(env.episode, env.reward, env.win_weight)
        card = ModelCard(
            self.all_rules, env.observation, payoff=payoff, temperature=self.temperature
        )
        if isinstance(self.network, OwnCode):
            return card
        return replace(card, any_players=self.network.kind != "mlp", network=dict(self.network))

    @classmethod
    def load(cls, name: PathLike = "default", **changes: Any) -> Self:
        """Read a TOML file or a shipped config, with any `changes` as for `changed`."""
        path = find_config("train", name)
        with error_context(path):
            config = cls(**read_toml(path))
        return config.changed(
            network={"kind": beside(config.network.kind, path.parent)},
            learner={"kind": beside(config.learner.kind, path.parent)},
            env={"shaping": beside(config.env.shaping, path.parent)},
        ).changed(**changes)

    def changed(self, **changes: Any) -> Self:
        """A copy with other settings. None changes nothing, and `minutes` also sets `steps` to 0.

        A dict for a section changes only the keys that it names. Other settings are replaced whole.
        """
        changes = _given(known_keys("setting", changes, type(self).model_fields))
        if "minutes" in changes:
            changes.setdefault("steps", 0)
        for name, change in changes.items():
            section = getattr(self, name)
            if isinstance(section, Settings | OwnCode) and isinstance(change, Mapping):
                with error_context(name):
                    changes[name] = _merged(section, _given(change))
        return super().changed(**changes)

    def to_dict(self) -> dict[str, Any]:
        """Every setting, as a run's `config.toml` has it. An object is only a name in brackets."""
        return self.model_dump(exclude={"learner"} if self.learner == BUILT_IN_LEARNER else None)

    def dotted(self) -> dict[str, Any]:
        """Every setting as plain data, under keys such as `ppo.entropy`."""
        return dotted(self.model_dump())


def _given(changes: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in changes.items() if value is not None}


def _merged(section: Any, change: dict[str, Any]) -> dict[str, Any]:
    """A user's code and ours share no keys, so going from one to the other keeps none."""
    if "kind" in change and is_code(change["kind"]) != is_code(getattr(section, "kind", "")):
        return change
    if isinstance(section, Settings):
        change = known_keys("setting", change, type(section).model_fields)
    return dict(section) | change
