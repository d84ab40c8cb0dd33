"""The one evaluator of moves, under search, advice, reviews and training's look-ahead."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rummy_agents.networks import Payoff, network_of
from rummy_agents.search.belief import Belief
from rummy_agents.search.points import expected_leads, leads_of, match_bonuses, match_values
from rummy_env import InputError, Rules, Views
from rummy_env.agent import Adapter, Agent, check_to_move
from rummy_env.compiled import NOBODY, Array
from rummy_env.formats import agent_files
from rummy_env.inputs import integer
from rummy_env.sim import CALLER, GameArray, Stepper, Task, sample_seeds

MAX_SAMPLES = MAX_ROUNDS = 10_000
_GAMES_AT_ONCE = 512  # as many as stay in a processor's cache between being asked and being played

Horizon = Callable[[Views, Array], Array]
"""Says where playouts stop: `horizon(views, turns)` gives a boolean for each playout.

It is given the view of the seat to move, and the number of turns finished since the move that is
being evaluated. Its answer counts only where the seat that made that move is to move again.
"""


def after_rounds(rounds: int) -> Horizon:
    """The horizon that stops when the mover's turn has come round a number of times.

    Args:
        rounds: From 1, which stops at the mover's next turn, to 10,000.
    """
    earlier_rounds = integer("rounds", rounds, 1, MAX_ROUNDS) - 1
    return lambda views, turns: turns > earlier_rounds * views.rules.players


class Worlds(NamedTuple):
    """Complete games in which to try moves, with the same number for each position.

    Attributes:
        games: Sample `k` of position `i` is game `i * samples + k`. These are never changed, so
            the games of a running `Stepper` will do.
        samples: The number of games for each position.
    """

    games: GameArray
    samples: int = 1

    @classmethod
    def sample(
        cls, views: Views, samples: int = 64, seed: int | Sequence[int] | None = 0
    ) -> "Worlds":
        """Deal the cards that each view cannot see afresh, as the shipped `Belief` expects them.

        Args:
            views: The positions, each as the seat to move sees it.
            samples: The number of worlds for each view, up to 10,000.
            seed: One seed, or a list with a seed for each view.
        """
        views = Views.of(views)
        check_to_move(views)
        samples = integer("samples", samples, 1, MAX_SAMPLES)
        keys = sample_seeds(seed, len(views), samples)
        return cls(Belief.shipped().worlds(views, keys), samples)


class Rivals(NamedTuple):
    """Agents that play some seats in place of the policy.

    Attributes:
        agents: The agents, as `rummy_agents.load` gives them.
        seating: `[positions, players]`: each seat's place in `agents`, or `rummy_env.sim.CALLER`
            for the policy. The policy must have the mover's own seat.
    """

    agents: Sequence[Agent]
    seating: Array


@dataclass(frozen=True)
class Outcomes:
    """How each move has turned out for the mover's side. Each result is `[moves, samples]`."""

    _stepper: Stepper
    _movers: Array
    _estimates: Array  # the policy's values at the horizon; 0 where the episode has ended
    _payoff: Payoff

    @property
    def rewards(self) -> Array:
        """The rewards of the payoff, with the policy's estimate of those beyond the horizon.

        They include an amount that is the same for all moves of one position.
        """
        stepper = self._stepper
        match_worth = self._payoff.win_weight * match_values(stepper.games.seen, stepper.task.rules)
        return self._estimates + self._for_movers(stepper.rewards + match_worth)

    @property
    def points(self) -> Array:
        """The lead in this deal: the side's score less the mean of the other sides' scores.

        Where a playout stopped at the horizon, it is the lead that the policy's value stands for.
        """
        if not self._payoff.is_in_points:
            raise InputError("points need a payoff of episode='deal' and reward='dense'")
        games, win_weight = self._stepper.games, self._payoff.win_weight
        leads = leads_of(games.records["deal_scores"], self._movers.ravel(), games.rules)
        stopped = ~games.records["deal_ended"]
        estimates = self._estimates.ravel()[stopped]
        leads[stopped] = expected_leads(games.seen[stopped], estimates, games.rules, win_weight)
        return leads.reshape(self._movers.shape)

    @property
    def points_with_match(self) -> Array:
        """`points`, with a won or lost match counted as the lead that the payoff rates as high."""
        games, points = self._stepper.games, self.points.ravel()
        decided = games.seen["winner"] != NOBODY
        movers = self._movers.ravel()[decided]
        win_weight = self._payoff.win_weight
        points[decided] += match_bonuses(games.seen[decided], movers, games.rules, win_weight)
        return points.reshape(self._movers.shape)

    @property
    def win_chances(self) -> Array:
        """The chance of winning the match, roughly estimated from the deals that have ended."""
        games = self._stepper.games
        return self._for_movers(match_values(games.seen, games.rules)) / 2

    def _for_movers(self, by_seat: Array) -> Array:
        return by_seat[self._stepper.rows, self._movers.ravel()].reshape(self._movers.shape)


def evaluate_moves(
    worlds: Worlds,
    positions: Sequence[int] | Array,
    actions: Sequence[int] | Array,
    policy: Any,
    horizon: Horizon | None = None,
    *,
    payoff: Payoff | None = None,
    rivals: Rivals | None = None,
) -> Outcomes:
    """Play each move in every world of its position, and let a policy play on from there.

    The moves of one position meet the same cards, so most of the luck drops out of the difference
    between two of them. All the playouts run as one batch.

    Args:
        worlds: The games in which to try the moves.
        positions: For each move, the number of its position in `worlds`.
        actions: At least one move, as `Move`s or their numbers.
        policy: An agent, as `rummy_agents.load` gives it. A horizon needs an agent whose network
            has a value, or else an object whose `judge(views)` gives an action and a value for
            each view.
        horizon: Where playouts stop early, such as `after_rounds(1)`. Without one, they go on to
            the end of the payoff's episode.
        payoff: The rewards to add up. With a horizon they must be those that the policy's value
            estimates, which an agent file states itself. Without one, the default is the points
            of this deal.
        rivals: Other agents for some of the seats.

    Examples:
        >>> from rummy_agents import load
        >>> from rummy_env import Game
        >>> view = Game.from_position({"hands": ["KC KD", 9], "pile": "KH KS"}).view(0)
        >>> worlds = Worlds.sample([view], samples=16)
        >>> evaluate_moves(worlds, [0, 0, 0], view.legal_moves(), load("greedy")).points.shape
        (3, 16)
    """
    rules, samples = worlds.games.rules, worlds.samples
    rows, moves = np.asarray(positions, np.int64), np.asarray(actions, np.int64)
    count = len(worlds.games) // samples
    if moves.ndim != 1 or not len(moves):
        raise InputError("actions must be a list of at least one move")
    if rows.shape != moves.shape or rows.min() < 0 or rows.max() >= count:
        raise InputError(f"give one position for each action, as a number from 0 to {count - 1}")
    policy, usual_payoff = _checked_policy(policy, horizon, rules)
    payoff = payoff or usual_payoff

    games = worlds.games.take((samples * rows[:, None] + np.arange(samples)).ravel())
    stepper = Stepper(Task(rules, payoff.episode, payoff.reward), len(games), skips_forced=True)
    if rivals:
        seating, last = np.asarray(rivals.seating), len(rivals.agents) - 1
        shape = count, rules.players
        if seating.shape != shape or seating.min() < CALLER or seating.max() > last:
            raise InputError(f"seating must be {shape} numbers from {CALLER} (CALLER) to {last}")
        stepper.seating[:] = seating[rows].repeat(samples, axis=0)
    stepper.start_as(stepper.rows, games)
    if payoff.reward == "dense":
        games.records["prepaid"] = games.seen["melded"]  # as in training, which paid them at once
    movers = games.seen["to_move"].reshape(-1, samples).copy()
    agents = [Adapter.of(agent) for agent in rivals.agents] if rivals else []
    estimates = _play_out(stepper, moves.repeat(samples), policy, horizon, agents)
    return Outcomes(stepper, movers, estimates.reshape(-1, samples), payoff)


def _checked_policy(policy: Any, horizon: Horizon | None, rules: Rules) -> tuple[Any, Payoff]:
    """What is to play on, and the payoff to add up unless the caller names one."""
    if horizon is None:
        policy = Adapter.of(policy)
        policy.check_rules(rules)
        return policy, Payoff(win_weight=0)
    network = network_of(policy, rules)
    if network and network.has_value:
        network.check_rules(rules)
        return network, network.card.payoff or Payoff(**agent_files.UNSTATED_PAYOFF)
    if network or not hasattr(policy, "judge"):
        raise InputError("a horizon needs a policy with a value: use a network, or no horizon")
    return policy, Payoff()


def _play_out(
    stepper: Stepper, moves: Array, policy: Any, horizon: Horizon | None, rivals: list[Adapter]
) -> Array:
    """Play every game to the horizon, and return the policy's value there."""
    seen = stepper.games.seen
    movers, turns, deals = (seen[field].copy() for field in ("to_move", "turns", "deals"))
    estimates = np.zeros(len(moves))
    stepper.play(stepper.rows, moves)
    while True:
        for number, rows in stepper.turns():
            stepper.play_agent(rivals[number], rows)
        rows = stepper.rows_awaiting(CALLER)
        if not len(rows):
            return estimates
        if horizon is None:
            for first in range(0, len(rows), _GAMES_AT_ONCE):
                stepper.play_agent(policy, rows[first : first + _GAMES_AT_ONCE])
            continue
        views, _ = stepper.games.views(rows)
        actions, values = policy.judge(views)
        is_far_enough = horizon(views, views.turns - turns[rows]) | (views.deals > deals[rows])
        stops = is_far_enough & (views.seat == movers[rows])
        estimates[rows[stops]] = values[stops]
        stepper.halt(rows[stops])
        stepper.play(rows[~stops], actions[~stops])


def mean_and_error(samples: Array) -> tuple[Array, Array]:
    """The mean along the last axis, and its standard error."""
    return samples.mean(axis=-1), samples.std(axis=-1, ddof=1) / np.sqrt(samples.shape[-1])
