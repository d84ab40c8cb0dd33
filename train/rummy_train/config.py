"""A training run's settings. configs/train/default.toml shows and explains every one."""

import dataclasses
import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from rummy_agents.networks import ModelCard, Payoff
from rummy_env import EPISODES, OBSERVATIONS, REWARDS, InputError, Rules
from rummy_env.errors import quoted
from rummy_env.inputs import (
    PathLike,
    check_settings,
    choice,
    error_context,
    find_config,
    integer,
    known_keys,
    read_toml,
    real,
    setting,
    settings_from,
)
from rummy_train.own_code import beside, names_code, stored_name
from rummy_train.rule_ranges import checked_ranges, draw_rules

SELF, POOL = "self", "pool"
CARD_NETWORKS = ("cards", "neighbours", "tempo")  # which read tables of any size
MAX_AGENTS = 32
MAX_MORE_RULES = 15
MAX_ROLLOUT = 1 << 18
MPS_FALLBACK = "PYTORCH_ENABLE_MPS_FALLBACK"  # lets the CPU do what Apple's GPUs cannot
_LEAGUE = {SELF: 6.0, "greedy": 0.5, "expert": 3.5}


def _section(name: str, value: Any, kind: type) -> Any:
    with error_context(name):
        return value if isinstance(value, kind) else settings_from(kind, value)


def _rules(name: str, value: Any) -> Rules:
    with error_context(name):
        return Rules.load(value)


def _more_rules(name: str, value: Any) -> tuple[Rules, ...]:
    if not isinstance(value, list | tuple) or len(value) > MAX_MORE_RULES:
        raise InputError(f"{name} must be a list of up to {MAX_MORE_RULES} rules: {quoted(value)}")
    return tuple(_rules(name, one) for one in value)


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be text in quotes, not {quoted(value)}")
    return value.strip()


def _agent(name: str, value: Any) -> Any:
    """A name, a function or an object."""
    if callable(value) or hasattr(value, "act") or hasattr(value, "choose"):
        return value
    return _text(name, os.fspath(value) if isinstance(value, os.PathLike) else value)


def _function(name: str, value: Any) -> Any:
    if not (callable(value) or value == "" or names_code(value)):
        raise InputError(f'{name} must name a function, as in "mine.py:bonus", not {quoted(value)}')
    return value


def _network(name: str, value: Any) -> "NetworkSettings | OwnNetwork":
    if isinstance(value, OwnNetwork):
        return value
    others = dict(value) if isinstance(value, Mapping) else {"kind": value}
    kind = next((others.pop(key) for key in list(others) if str(key).lower() == "kind"), None)
    if callable(kind) or names_code(kind):
        return OwnNetwork(kind, others)
    return _section(name, value, NetworkSettings)


def _names(name: str, value: Any) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not 1 <= len(value) <= MAX_AGENTS:
        raise InputError(f"{name} must be a list of 1 to {MAX_AGENTS} agents, not {quoted(value)}")
    return tuple(dict.fromkeys(_text(name, one) for one in value))


def opponent_shares(name: str, value: Any) -> dict[Any, float]:
    if isinstance(value, list | tuple):
        value = dict.fromkeys(value, 1)
    if not isinstance(value, Mapping) or not 1 <= len(value) <= MAX_AGENTS:
        raise InputError(
            f"{name} must be a table of 1 to {MAX_AGENTS} agents and their shares, such as "
            f"{{ greedy = 1 }}, not {quoted(value)}"
        )
    shares = {}
    for agent, share in value.items():
        agent = _agent(name, agent)
        agent = agent.lower() if isinstance(agent, str) and agent.lower() in (SELF, POOL) else agent
        shares[agent] = real(f"{name}: the share of {quoted(agent)}", share, 0, 1e6)
    if not any(shares.values()):
        raise InputError(f"{name}: give at least one a share above 0")
    return {agent: share for agent, share in shares.items() if share}


@dataclass(frozen=True)
class Settings:
    def __post_init__(self) -> None:
        check_settings(self)


@dataclass(frozen=True)
class EnvSettings(Settings):
    games: int = setting(1024, integer, low=1, high=65_536)
    episode: str = setting("match", choice, choices=EPISODES)
    reward: str = setting("dense", choice, choices=REWARDS)
    observation: str = setting("meld_aware", choice, choices=OBSERVATIONS)
    win_weight: float = setting(1.0, real, low=0, high=100)
    shaping: Any = setting("", _function)


@dataclass(frozen=True)
class NetworkSettings(Settings):
    kind: str = setting("tempo", choice, choices=(*CARD_NETWORKS, "mlp"))
    width: int = setting(32, integer, low=4, high=1024)
    layers: int = setting(2, integer, low=1, high=8)


@dataclass(frozen=True)
class OwnNetwork:
    """A user's `torch.nn.Module`: its name, its class, or the module itself."""

    kind: Any
    arguments: dict[str, Any]


@dataclass(frozen=True)
class PpoSettings(Settings):
    rollout_steps: int = setting(16, integer, low=1, high=4096)
    minibatch: int = setting(1024, integer, low=2, high=MAX_ROLLOUT)
    epochs: int = setting(1, integer, low=1, high=100)
    optimizer: str = setting("soap", choice, choices=("soap", "adam"))
    learning_rate: float = setting(8e-3, real, low=1e-8, high=1)
    gamma: float = setting(1.0, real, low=0, high=1)
    gae_lambda: float = setting(0.9, real, low=0, high=1)
    clip_range: float = setting(0.2, real, low=0.001, high=10)
    entropy: float = setting(0.05, real, low=0, high=10)
    look_ahead: float = setting(0.0, real, low=0, high=1)


@dataclass(frozen=True)
class EvaluationSettings(Settings):
    baselines: tuple[str, ...] = setting(("random", "greedy", "expert"), _names)
    snapshots: int = setting(4, integer, low=1, high=100)
    pool_size: int = setting(8, integer, low=2, high=64)
    matches: int = setting(100, integer, low=2, high=100_000)
    final_matches: int = setting(1000, integer, low=2, high=100_000)


@dataclass(frozen=True)
class TrainConfig(Settings):
    """A run's settings. configs/train/default.toml explains each one."""

    minutes: float = setting(3.0, real, low=0.001, high=100_000)
    steps: int = setting(0, integer, low=0, high=10**12)
    seed: int = setting(0, integer, low=0, high=2**32 - 1)
    device: str = setting("auto", _text)
    threads: int = setting(0, integer, low=0, high=256)
    precision: str = setting("auto", choice, choices=("auto", "float32", "bfloat16"))
    start_from: Any = setting("", _agent)
    rules: Rules = setting(Rules(), _rules)
    more_rules: tuple[Rules, ...] = setting((), _more_rules)
    opponents: dict[Any, float] = setting(_LEAGUE, opponent_shares)
    env: EnvSettings = setting(EnvSettings(), partial(_section, kind=EnvSettings))
    network: NetworkSettings | OwnNetwork = setting(NetworkSettings(), _network)
    ppo: PpoSettings = setting(PpoSettings(), partial(_section, kind=PpoSettings))
    evaluation: EvaluationSettings = setting(
        EvaluationSettings(), partial(_section, kind=EvaluationSettings)
    )
    imitation: float = setting(0.3, real, low=0.001, high=1)
    rule_ranges: dict[str, Any] = setting({}, checked_ranges)
    drawn_rules: int = setting(100, integer, low=1, high=1000)

    def __post_init__(self) -> None:
        super().__post_init__()
        rollout = self.env.games * self.ppo.rollout_steps
        if rollout > MAX_ROLLOUT or rollout % self.ppo.minibatch:
            raise InputError(
                f"env.games times ppo.rollout_steps is {rollout:,}: make it a multiple of "
                f"ppo.minibatch ({self.ppo.minibatch:,}), and at most {MAX_ROLLOUT:,}"
            )
        if self.env.win_weight and self.env.episode != "match":
            raise InputError('env.win_weight needs env.episode = "match": or set it to 0')
        if self._reads_any_table and self.env.observation != "meld_aware":
            raise InputError(
                f'network.kind "{self.network.kind}" needs env.observation = "meld_aware"'
            )
        if len({rules.players for rules in self.all_rules}) > 1 and not self._reads_any_table:
            raise InputError('tables of different sizes need a network.kind such as "cards"')

    @property
    def _reads_any_table(self) -> bool:
        return self.network.kind in CARD_NETWORKS

    @functools.cached_property
    def all_rules(self) -> tuple[Rules, ...]:
        """`rules`, `more_rules`, and those that the seed draws from `rule_ranges`."""
        drawn = draw_rules(self.rules, self.rule_ranges, self.drawn_rules, self.seed)
        return (self.rules, *self.more_rules, *drawn)

    @property
    def model_card(self) -> ModelCard:
        """What the run's agent files say of themselves."""
        network = vars(self.network) if isinstance(self.network, NetworkSettings) else None
        env = self.env
        payoff = Payoff.of_training(env.episode, env.reward, env.win_weight)
        return ModelCard(self.all_rules, env.observation, self._reads_any_table, network, payoff)

    @classmethod
    def load(cls, name: PathLike = "default", **changes: Any) -> "TrainConfig":
        """A TOML file or a shipped config, with `changes` made as by `changed`."""
        path = find_config("train", name)
        with error_context(path):
            config = settings_from(cls, read_toml(path))
        files = {
            "network": {"kind": beside(config.network.kind, path.parent)},
            "env": {"shaping": beside(config.env.shaping, path.parent)},
        }
        return config.changed(**files).changed(**changes)

    def changed(self, **changes: Any) -> "TrainConfig":
        """A copy with the settings changed that are not None.

        A dict for `env`, `network`, `ppo` or `evaluation` changes only the keys that it names.
        `opponents` and `rules` are each one setting, and are replaced whole.
        """
        changes = _given(self, changes)
        if "minutes" in changes:
            changes.setdefault("steps", 0)
        for name, change in changes.items():
            section = getattr(self, name)
            if name == "network" and isinstance(change, Mapping):
                changes[name] = _merged_network(section, change)
            elif isinstance(section, Settings) and isinstance(change, Mapping):
                with error_context(name):
                    changes[name] = dataclasses.replace(section, **_given(section, change))
        return dataclasses.replace(self, **changes)

    def to_dict(self) -> dict[str, Any]:
        """Every setting, as a run's `config.toml` has it. An object is only a name in brackets."""
        plain = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        opponents: dict[str, float] = {}
        for agent, share in self.opponents.items():
            name = agent if isinstance(agent, str) else stored_name(agent)
            opponents[f"{name[:-1]} {len(opponents) + 1}>" if name in opponents else name] = share
        return plain | {
            "start_from": self.start_from
            if isinstance(self.start_from, str)
            else stored_name(self.start_from),
            "rules": self.rules.to_dict(),
            "more_rules": [rules.to_dict() for rules in self.more_rules],
            "opponents": opponents,
            "env": vars(self.env) | {"shaping": stored_name(self.env.shaping)},
            "network": _keys_of(self.network) | {"kind": stored_name(self.network.kind)},
            "ppo": dict(vars(self.ppo)),
            "evaluation": dict(vars(self.evaluation)),
        }


def _given(settings: Settings, changes: Mapping[str, Any]) -> dict[str, Any]:
    known = known_keys("setting", changes, [field.name for field in dataclasses.fields(settings)])
    return {name: value for name, value in known.items() if value is not None}


def _keys_of(network: NetworkSettings | OwnNetwork) -> dict[str, Any]:
    if isinstance(network, OwnNetwork):
        return {"kind": network.kind, **network.arguments}
    return vars(network)


def _merged_network(network: NetworkSettings | OwnNetwork, change: Mapping[str, Any]) -> Any:
    """A user's network and ours share no keys, so going from one to the other keeps none."""
    change = {key: value for key, value in change.items() if value is not None}
    kind = change.get("kind", network.kind)
    stays_alike = (callable(kind) or names_code(kind)) == isinstance(network, OwnNetwork)
    return (_keys_of(network) if stays_alike else {}) | change


def grows_into(parent: ModelCard, child: ModelCard) -> bool:
    """Whether the child is a card network with all the parent's weights, and perhaps more."""
    if not (parent.any_players and child.any_players and child.network):
        return False
    kinds = {child.network["kind"], {"tempo": "neighbours"}.get(child.network["kind"])}
    before, after = parent.encoding, child.encoding
    reads_as_much = before.extended <= after.extended and before.actions <= after.actions
    return reads_as_much and any(parent.network == child.network | {"kind": k} for k in kinds)
