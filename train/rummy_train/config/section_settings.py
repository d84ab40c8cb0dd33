"""The settings under `[env]`, `[network]`, `[ppo]`, `[evaluation]` and `[league]`."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PlainSerializer, PlainValidator

from rummy_agents.networks import ModelCard
from rummy_env import InputError, RulesLike
from rummy_env.errors import quoted
from rummy_env.settings import Settings
from rummy_env.sim import Task
from rummy_train.config.per_device import STORED_COUNT, PerDevice, count_within
from rummy_train.own_code import is_code, stored_name

MAX_AGENTS = 32
MAX_ROLLOUT = 1 << 22
MAX_STEPS = 10**12
_GROWN_FROM = {"tempo": ["neighbours"], "endgame": ["neighbours", "tempo"]}


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    if not 1 <= len(names) <= MAX_AGENTS:
        raise InputError(f"give a list of 1 to {MAX_AGENTS} agents, not {quoted(names)}")
    return tuple(dict.fromkeys(names))


def _function(value: Any) -> Any:
    if value != "" and not is_code(value):
        raise InputError(f'it must name a function, as in "mine.py:bonus", not {quoted(value)}')
    return value


Decisions = Annotated[int, count_within(0, MAX_STEPS), STORED_COUNT]
_Names = Annotated[tuple[str, ...], AfterValidator(_distinct)]
_Function = Annotated[Any, PlainValidator(_function), PlainSerializer(stored_name)]


class EnvSettings(Settings):
    """The `[env]` section: the games that the learner trains in.

    `episode`, `reward` and `observation` are as for `rummy_env.sim.Task`.

    Attributes:
        win_weight: The weight of an extra reward for changes in the chance of winning the match.
            Above 0, whole matches are played, but each deal is an episode.
        shaping: A function that adds a reward of your own, or its name, as in `"mine.py:bonus"`.
    """

    games: Annotated[int, count_within(1, 65_536), STORED_COUNT] = PerDevice.of(1024, 16_384)
    episode: Literal["match", "deal"] = "match"
    reward: Literal["win", "points", "dense"] = "dense"
    observation: Literal["standard", "meld_aware", "history"] = "meld_aware"
    win_weight: float = Field(default=1.0, ge=0, le=100)
    shaping: _Function = ""

    def task(self, rules: RulesLike) -> Task:
        """The task that these settings describe, under these rules."""
        return Task(rules, self.episode, self.reward, self.observation)


class NetworkSettings(Settings):
    """The `[network]` section, for a built-in network. All but `mlp` read each card alike."""

    kind: Literal["cards", "neighbours", "tempo", "endgame", "short_deck", "mlp"] = "tempo"
    width: int = Field(default=32, ge=4, le=1024)
    layers: int = Field(default=2, ge=1, le=8)


class PpoSettings(Settings):
    """The `[ppo]` section. Its defaults are also those of `PPO` and `SelfPlayPPO`.

    Attributes:
        gamma: The discount for each of a seat's own moves.
        final_entropy: The share of the weight `entropy` which is left at the end. In a run, the
            weight falls by the same factor in each part of the budget.
        kl: The weight of a penalty on the KL divergence from the policy that collected the rollout.
            With the entropy bonus, that makes the update magnetic mirror descent.
        look_ahead: The weight of a loss that is learnt from search. Near the end of the stock, each
            plausible move is played out in a copy of the game.
    """

    rollout_steps: int = Field(default=16, ge=1, le=4096)
    minibatch: Annotated[int, count_within(2, MAX_ROLLOUT), STORED_COUNT] = PerDevice.of(
        1024, 16_384
    )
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
    look_ahead: float = Field(default=0.0, ge=0, le=100)
    critic: Literal["observation", "true_state"] = "observation"


class EvaluationSettings(Settings):
    """The `[evaluation]` section: how snapshots of the network are judged."""

    baselines: _Names = ("random", "greedy", "expert")
    snapshots: int = Field(default=4, ge=1, le=100)
    pool_size: int = Field(default=8, ge=2, le=64)
    matches: int = Field(default=100, ge=2, le=100_000)
    final_matches: int = Field(default=1000, ge=2, le=100_000)


class LeagueSettings(Settings):
    """The `[league]` section: how a run's population grows, and whom of it the learner meets.

    Attributes:
        snapshot_every: Above 0, the decisions between snapshots, in place of
            `evaluation.snapshots`. The first few come sooner.
        matchmaking: How the `pool` opponent is drawn from the population: `uniform`; `losses`, by
            the square of its win rate against the latest snapshot; or `equilibrium`, by the
            equilibrium of the population's cross-table, as in PSRO.
    """

    snapshot_every: Decisions = 0
    matchmaking: Literal["uniform", "losses", "equilibrium"] = "uniform"
    matches: int = Field(default=40, ge=2, le=100_000)
    exploit_every: Decisions = 0
    exploiter_steps: Annotated[int, count_within(1, MAX_STEPS), STORED_COUNT] = PerDevice.of(
        1_000_000, 16_000_000
    )


def grows_into(parent: ModelCard, child: ModelCard) -> bool:
    """Whether the child is a card network with all the parent's weights, and perhaps more."""
    if not (parent.any_players and child.any_players and child.network):
        return False
    kinds = child.network["kind"], *_GROWN_FROM.get(child.network["kind"], ())
    shapes = [child.network | {"kind": kind} for kind in kinds]
    before, after = parent.encoding, child.encoding
    reads_as_much = before.extended <= after.extended and before.actions <= after.actions
    return reads_as_much and parent.network in shapes
