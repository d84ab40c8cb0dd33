"""A training run's settings. configs/train/default.toml shows every one at its default."""

import functools
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PlainSerializer, PlainValidator, model_validator

from rummy_agents.networks import ModelCard, Payoff
from rummy_env import InputError, Rules, RulesLike
from rummy_env.agent import has_a_method
from rummy_env.errors import quoted
from rummy_env.formats.agent_files import MAX_TEMPERATURE
from rummy_env.inputs import PathLike, error_context, find_config, known_keys, read_toml, real
from rummy_env.settings import Settings
from rummy_env.sim import Task
from rummy_train.own_code import OwnCode, beside, is_code, stored_name
from rummy_train.rule_ranges import checked_ranges, draw_rules

__all__ = ["EnvSettings", "EvaluationSettings", "NetworkSettings", "PpoSettings"]

SELF, POOL = "self", "pool"  # as opponents: the learner, and its past snapshots
PPO = OwnCode("ppo", {})  # the built-in learner
MAX_AGENTS = 32
MAX_MORE_RULES = 15
MAX_ROLLOUT = 1 << 18
MPS_FALLBACK = "PYTORCH_ENABLE_MPS_FALLBACK"  # lets the CPU do what Apple's GPUs cannot


def _agent(value: Any) -> Any:
    """A name, a function or an object."""
    if callable(value) or has_a_method(value):
        return value
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"an agent's name must be text in quotes, not {quoted(value)}")
    return os.fspath(value).strip()


def opponent_shares(value: Any) -> dict[Any, float]:
    """The opponents that have a share above 0. A list gives each the same share."""
    if isinstance(value, list | tuple):
        value = dict.fromkeys(value, 1)
    if not isinstance(value, Mapping) or not 1 <= len(value) <= MAX_AGENTS:
        raise InputError(
            f"opponents must be a table of 1 to {MAX_AGENTS} agents and their shares, such as "
            f"{{ greedy = 1 }}, not {quoted(value)}"
        )
    shares = {}
    for agent, share in zip(map(_agent, value), value.values(), strict=True):
        if isinstance(agent, str) and agent.lower() in (SELF, POOL):
            agent = agent.lower()
        if real(f"opponents: the share of {quoted(agent)}", share, 0, 1e6):
            shares[agent] = float(share)
    if not shares:
        raise InputError("opponents: give at least one a share above 0")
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


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    if not 1 <= len(names) <= MAX_AGENTS:
        raise InputError(f"give a list of 1 to {MAX_AGENTS} agents, not {quoted(names)}")
    return tuple(dict.fromkeys(names))


def _function(value: Any) -> Any:
    if value != "" and not is_code(value):
        raise InputError(f'it must name a function, as in "mine.py:bonus", not {quoted(value)}')
    return value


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
    if learner != PPO and not is_code(learner.kind):
        raise InputError(
            'kind must name a class, as in "mine.py:Learner", or be "ppo", whose settings go under '
            f"[ppo]; not {quoted(value)}"
        )
    return learner


def _stored_section(section: Any) -> dict[str, Any]:
    return dict(section) | {"kind": stored_name(section.kind)}


_Agent = Annotated[Any, PlainValidator(_agent), PlainSerializer(_stored_agent)]
_Names = Annotated[tuple[str, ...], AfterValidator(_distinct)]
_Function = Annotated[Any, PlainValidator(_function), PlainSerializer(stored_name)]
_Rules = Annotated[
    Rules, PlainValidator(lambda rules: Rules.load(rules)), PlainSerializer(Rules.to_dict)
]
_Shares = Annotated[
    dict[Any, float], PlainValidator(opponent_shares), PlainSerializer(_stored_shares)
]
_Network = Annotated[Any, PlainValidator(_network), PlainSerializer(_stored_section)]
_Learner = Annotated[Any, PlainValidator(_learner), PlainSerializer(_stored_section)]


class EnvSettings(Settings):
    """The `[env]` section: the games that the learner trains in.

    Attributes:
        games: How many are played side by side, in each process.
        episode: Whether a whole match is played, or a single deal.
        reward: The reward, as for `rummy_env.sim.Task`.
        observation: The observation, as for `rummy_env.sim.Task`.
        win_weight: The weight of an extra reward for changes in the chance of winning the match.
            Above 0, whole matches are played, but each deal is an episode.
        shaping: A function that adds a reward of your own, or its name, as in `"mine.py:bonus"`.
    """

    games: int = Field(default=1024, ge=1, le=65_536)
    episode: Literal["match", "deal"] = "match"
    reward: Literal["win", "points", "dense"] = "dense"
    observation: Literal["standard", "meld_aware", "history"] = "meld_aware"
    win_weight: float = Field(default=1.0, ge=0, le=100)
    shaping: _Function = ""

    def task(self, rules: RulesLike) -> Task:
        """The task that these settings describe.

        Args:
            rules: The rules of its games.
        """
        return Task(rules, self.episode, self.reward, self.observation)


class NetworkSettings(Settings):
    """The `[network]` section, for a built-in network.

    Attributes:
        kind: The architecture. All but `mlp` read each card with the same layers.
        width: The units in each layer.
        layers: The number of hidden layers.
    """

    kind: Literal["cards", "neighbours", "tempo", "short_deck", "mlp"] = "tempo"
    width: int = Field(default=32, ge=4, le=1024)
    layers: int = Field(default=2, ge=1, le=8)


class PpoSettings(Settings):
    """The `[ppo]` section. Its defaults are also those of `SelfPlayPPO`.

    Attributes:
        rollout_steps: The decisions collected for each game between two updates.
        minibatch: The decisions in each gradient step, in each process.
        epochs: The passes over each rollout.
        optimizer: SOAP or Adam.
        learning_rate: The rate at the start. In a run, it falls in a straight line.
        final_rate: The share of that rate below which it does not fall. With 1 it is constant.
        gamma: The discount for each of a seat's own moves.
        gae_lambda: The lambda of generalised advantage estimation.
        clip_range: How far an update may move the ratio of probabilities from 1.
        entropy: The weight of the entropy bonus, at the start.
        final_entropy: The share of that weight which is left at the end. In a run, the weight
            falls by the same factor in each part of the budget.
        kl: The weight of a penalty on the KL divergence from the policy that collected the rollout.
            With the entropy bonus, that makes the update magnetic mirror descent.
        look_ahead: The share of the policy's gradient that comes from playing several moves a
            round ahead in copies of the game, and comparing the results.
    """

    rollout_steps: int = Field(default=16, ge=1, le=4096)
    minibatch: int = Field(default=1024, ge=2, le=MAX_ROLLOUT)
    epochs: int = Field(default=1, ge=1, le=100)
    optimizer: Literal["soap", "adam"] = "soap"
    learning_rate: float = Field(default=8e-3, ge=1e-8, le=1)
    final_rate: float = Field(default=0.02, ge=0, le=1)
    gamma: float = Field(default=1.0, ge=0, le=1)
    gae_lambda: float = Field(default=0.9, ge=0, le=1)
    clip_range: float = Field(default=0.2, ge=0.001, le=10)
    entropy: float = Field(default=0.05, ge=0, le=10)
    final_entropy: float = Field(default=1.0, ge=1e-6, le=1)
    kl: float = Field(default=0.0, ge=0, le=100)
    look_ahead: float = Field(default=0.0, ge=0, le=1)


class EvaluationSettings(Settings):
    """The `[evaluation]` section: how snapshots of the network are judged.

    Attributes:
        baselines: The names of the agents that each snapshot plays.
        snapshots: How many are made, spread evenly over the run.
        pool_size: The most snapshots that are kept.
        matches: For each snapshot against each rival.
        final_matches: For the last snapshot against the best, and for the run's result.
    """

    baselines: _Names = ("random", "greedy", "expert")
    snapshots: int = Field(default=4, ge=1, le=100)
    pool_size: int = Field(default=8, ge=2, le=64)
    matches: int = Field(default=100, ge=2, le=100_000)
    final_matches: int = Field(default=1000, ge=2, le=100_000)


class TrainConfig(Settings):
    """A run's settings. Give any of them as keywords; a section may be a dict.

    Attributes:
        minutes: The training time, which includes the judging of snapshots.
        steps: Above 0, the run ends after this many of the learner's decisions instead, and repeats
            exactly.
        seed: Decides the first weights, the cards and every random choice.
        device: `auto` for a CUDA GPU if one works, or a torch device such as `cpu` or `cuda:1`.
        threads: For torch in each process. With 0, the processes share the cores, up to 4 each.
        precision: Of PPO on a CPU. `auto` is `bfloat16` where the processor has it built in.
        start_from: An agent, or a `.jsonl` file of games. The run begins with the agent's weights
            if they fit, and otherwise by imitating it.
        imitation: The share of the run that such imitation takes.
        weight_averaging: Above 0, the run's agents have the network's average weights, over
            about this share of the training so far.
        temperature: The temperature that the run's agents play at. At 0 they play their favourite
            move, and at 1 they play the policy that PPO learnt.
        rules: The rules that the run trains under and is judged under.
        more_rules: Further rules, which share the training games.
        rule_ranges: For each option, a list of values or `low` and `high`, to draw more rules from.
        drawn_rules: How many rules to draw.
        opponents: Each agent's share of the other seats. `"self"` is the learner, and `"pool"` its
            past snapshots.
        env: The training games.
        network: A `NetworkSettings`, or your own module: the module itself, or a table of its class
            as `kind` and its arguments.
        learner: `"ppo"`, or your own `Learner`: its class, or a table of its class as `kind` and
            its arguments.
        ppo: The settings of PPO and of imitation.
        evaluation: How snapshots are judged.
    """

    minutes: float = Field(default=3.0, ge=0.001, le=100_000)
    steps: int = Field(default=0, ge=0, le=10**12)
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
    env: EnvSettings = EnvSettings()
    network: _Network = NetworkSettings()
    learner: _Learner = PPO
    ppo: PpoSettings = PpoSettings()
    evaluation: EvaluationSettings = EvaluationSettings()

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if len(self.more_rules) > MAX_MORE_RULES:
            raise InputError(f"more_rules must be a list of up to {MAX_MORE_RULES} rules")
        rollout = self.env.games * self.ppo.rollout_steps
        if self.learner == PPO and (rollout > MAX_ROLLOUT or rollout % self.ppo.minibatch):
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
        return self

    @functools.cached_property
    def all_rules(self) -> tuple[Rules, ...]:
        """`rules`, `more_rules`, and those that the seed draws from `rule_ranges`."""
        drawn = draw_rules(self.rules, self.rule_ranges, self.drawn_rules, self.seed)
        return (self.rules, *self.more_rules, *drawn)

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
        """Read a config.

        Args:
            name: A TOML file, or the name of a shipped config.
            **changes: Settings to change, as for `changed`.
        """
        path = find_config("train", name)
        with error_context(path):
            config = cls(**read_toml(path))
        return config.changed(
            network={"kind": beside(config.network.kind, path.parent)},
            learner={"kind": beside(config.learner.kind, path.parent)},
            env={"shaping": beside(config.env.shaping, path.parent)},
        ).changed(**changes)

    def changed(self, **changes: Any) -> Self:
        """A copy with other settings.

        Args:
            **changes: New values. Those that are None are ignored. A dict for `env`, `network`,
                `learner`, `ppo` or `evaluation` changes only the keys that it names, but
                `opponents` and `rules` are replaced whole. `minutes` also sets `steps` to 0.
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
        return self.model_dump(exclude={"learner"} if self.learner == PPO else None)


def _given(changes: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in changes.items() if value is not None}


def _merged(section: Any, change: dict[str, Any]) -> dict[str, Any]:
    """A user's code and ours share no keys, so going from one to the other keeps none."""
    if "kind" in change and is_code(change["kind"]) != is_code(getattr(section, "kind", "")):
        return change
    if isinstance(section, Settings):
        change = known_keys("setting", change, type(section).model_fields)
    return dict(section) | change


def grows_into(parent: ModelCard, child: ModelCard) -> bool:
    """Whether the child is a card network with all the parent's weights, and perhaps more."""
    if not (parent.any_players and child.any_players and child.network):
        return False
    shapes = [child.network]
    if child.network["kind"] == "tempo":
        shapes.append(child.network | {"kind": "neighbours"})
    before, after = parent.encoding, child.encoding
    reads_as_much = before.extended <= after.extended and before.actions <= after.actions
    return reads_as_much and parent.network in shapes
