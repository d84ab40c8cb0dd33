"""One learner against opponents in many games: what the Gymnasium and SB3 adapters share."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rummy_env.agent import Adapter
from rummy_env.engine.actions import PASS
from rummy_env.engine.rewards import POINTS_PER_REWARD, RUNNING, TERMINATED, TRUNCATED
from rummy_env.engine.scoring import JOKER_POINTS
from rummy_env.engine.state import Array
from rummy_env.engine.step import CALLER
from rummy_env.errors import InputError
from rummy_env.game.game_array import GameArray
from rummy_env.inputs.files import PathLike
from rummy_env.inputs.validate import choice, integer
from rummy_env.sim.seeds import first_seeds, next_seeds
from rummy_env.sim.stepper import Stepper
from rummy_env.task import Task


class StepResult(NamedTuple):
    rewards: Array
    terminated: Array
    truncated: Array
    illegal: Array  # where the learner's action was not legal


class Versus:
    """Plays the opponents' moves, so that each game either waits for the learner or has ended.

    A game can end before the learner's first move. Its episode is then one step long, with `pass`
    as the only action, so that no result goes missing. The arguments are those of `GymEnv`.
    """

    def __init__(
        self,
        task: Task,
        size: int,
        opponents: Any,
        seat: int | str = 0,
        on_illegal: str = "forfeit",
        record: PathLike | None = None,
    ) -> None:
        self.task = task
        self.size = size
        players = task.rules.players
        self._rotates = isinstance(seat, str) and choice("seat", seat, ("rotate",)) == "rotate"
        self.seats = np.full(size, 0 if self._rotates else integer("seat", seat, 0, players - 1))
        self._on_illegal = choice("on_illegal", on_illegal, ("forfeit", "substitute", "raise"))
        self._returns = np.zeros(size)  # what the learner has been paid in each episode
        self._warned = False
        self.stepper = Stepper(task, size, record=record)
        self.rows = self.stepper.rows
        self.set_opponents(opponents if isinstance(opponents, Sequence) else [opponents])

    def set_opponents(self, opponents: Sequence[Any]) -> None:
        """Change the opponents, from each game's next episode on."""
        given = list(map(Adapter.of, opponents))
        players = self.task.rules.players
        if len(given) not in (1, players - 1):
            raise InputError(
                f"give one opponent for all seats, or {players - 1} for a table of {players}, "
                f"not {len(given)}"
            )
        for opponent in given:
            opponent.check_rules(self.task.rules)
        # For each game, the number of the opponent in each seat, from the learner's left.
        self.lineups = np.resize(self.stepper.enter(given), (self.size, players - 1))

    def reset(
        self, seed: Any = None, options: dict[str, Any] | None = None, rows: Array | None = None
    ) -> None:
        """Start some games, or all, as `GymVectorEnv.reset` does.

        A game with no seed goes on with its series.
        """
        stepper, rows = self.stepper, self.rows if rows is None else rows
        seeds = first_seeds(seed, self.size)[rows]
        unseeded = [one is None for one in seed] if isinstance(seed, list | tuple) else seed is None
        carries_on = np.broadcast_to(unseeded, self.size)[rows] & stepper.started
        seeds = np.where(carries_on, next_seeds(stepper.games.records["seed"][rows]), seeds)
        starts = None
        if options and options.get("position") is not None:
            starts = [self.task.new_game(int(seed), options) for seed in seeds]
        if self._rotates:
            turn = np.where(carries_on, self.seats[rows].astype(np.uint64) + 1, seeds)
            self.seats[rows] = turn % self.task.rules.players
        self._seat(rows)
        if starts:
            stepper.start_as(rows, GameArray.of(starts))
        else:
            stepper.start(rows, seeds)
        stepper.rewards[rows] = self._returns[rows] = 0
        self._play_opponents()

    def restart(self, rows: Array) -> None:
        """Move on to the next game of the series."""
        if self._rotates:
            self.seats[rows] = (self.seats[rows] + 1) % self.task.rules.players
        self._seat(rows)
        self.stepper.restart(rows)
        self._returns[rows] = 0
        self._play_opponents()

    def _seat(self, rows: Array) -> None:
        seating, players = self.stepper.seating, self.task.rules.players
        seating[rows] = CALLER
        for distance in range(1, players):
            seats = (self.seats[rows] + distance) % players
            seating[rows, seats] = self.lineups[rows, distance - 1]

    def step(self, actions: Any, resting: Array | None = None) -> StepResult:
        """Play the learner's actions, and then the opponents'. Games that end stay as they ended.

        Games that are `resting` were over already. They ignore their actions and report nothing.
        """
        stepper = self.stepper
        actions = stepper.to_actions(actions)
        if resting is not None:
            stepper.halt(resting)
            stepper.statuses[resting] = RUNNING
        rows, illegal = stepper.rows_awaiting(CALLER), np.zeros(self.size, bool)
        actions = actions[rows]
        forfeits = False
        if self._on_illegal != "raise" and stepper.first_illegal(rows, actions) is not None:
            masks = stepper.observe()[1][rows]
            illegal[rows] = is_illegal = _are_illegal(actions, masks)
            self._warn_once()
            forfeits = self._on_illegal == "forfeit"
            if forfeits:
                stepper.halt(rows[is_illegal])
                stepper.statuses[illegal] = TERMINATED
                rows, actions = rows[~is_illegal], actions[~is_illegal]
            else:
                actions = np.where(is_illegal, masks.argmax(axis=1), actions)
        stepper.play(rows, actions)
        self._play_opponents()
        payouts, statuses = stepper.take_rewards(), stepper.statuses
        if stepper.records_games:
            names = {number: agent.name for number, agent in stepper.agents.items()}
            stepper.record(stepper.games, stepper.ended_rows(), names | {CALLER: "learner"})
        rewards = payouts[self.rows, self.seats]
        if forfeits:  # gains are taken back too, or it would pay to leave while ahead
            rewards[illegal] = -forfeit_penalty(self.task) - self._returns[illegal].clip(min=0)
        self._returns += rewards
        return StepResult(rewards, statuses == TERMINATED, statuses == TRUNCATED, illegal)

    def _play_opponents(self) -> None:
        for number, rows in self.stepper.turns():
            opponent = self.stepper.agents[number]
            if bot := opponent.compiled_for(self.task.rules):
                self.stepper.play_bot(number, bot, rows)
            else:
                self.stepper.play_agent(opponent, rows)

    def _warn_once(self) -> None:
        if self._warned:
            return
        self._warned = True
        forfeits = self._on_illegal == "forfeit"
        effect = "forfeited its episode" if forfeits else "was replaced by the first legal one"
        warnings.warn(
            f"an illegal action {effect}. Choose among action_masks(), as MaskablePPO does; "
            "on_illegal='raise' makes this an error",
            stacklevel=4,
        )

    def observe(self) -> tuple[Array, Array]:
        """The learner's observations and masks, for an episode that has a step to come."""
        observations, masks = self.stepper.observe()
        if len(ended := self.stepper.ended_rows()):
            observations[ended] = self.final_observations(ended)
            masks[ended] = np.arange(masks.shape[1]) == PASS
        return observations, masks

    def final_observations(self, rows: Array) -> Array:
        """What the learner observes in games that it is not to move in."""
        observations = np.empty((len(rows), self.task.encoding.size), self.task.dtype)
        for seat in set(self.seats[rows].tolist()):
            there = self.seats[rows] == seat
            views, _ = self.stepper.games.views(rows[there], seat)
            observations[there] = self.task.observations(views)
        return observations


def _are_illegal(actions: Array, masks: Array) -> Array:
    in_range = (actions >= 0) & (actions < masks.shape[1])
    places = np.where(in_range, actions, 0)
    return ~in_range | (masks[np.arange(len(actions)), places] == 0)


def forfeit_penalty(task: Task) -> float:
    """More than playing on could lose, so that a forfeit is never a way out of a bad game."""
    if task.reward == "win":
        return 2.0
    rules = task.rules
    cards = len(rules.pack)
    whole_pack = cards * max(rules.ace_points, JOKER_POINTS) + rules.going_out_bonus
    points = whole_pack if task.episode == "deal" else rules.target + 2 * whole_pack
    return points / POINTS_PER_REWARD
