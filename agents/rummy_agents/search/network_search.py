"""Search on top of any network that has a value."""

from typing import Any

import numpy as np

from rummy_agents.networks.neural import NetworkAgent, Neural
from rummy_agents.search.belief import Belief
from rummy_agents.search.evaluator import (
    MAX_SAMPLES,
    Horizon,
    Rivals,
    Worlds,
    after_rounds,
    evaluate_moves,
)
from rummy_agents.search.points import side_of_each_seat
from rummy_env import InputError, Rules, Views
from rummy_env.agent import Adapter, Agent
from rummy_env.compiled import Array
from rummy_env.errors import printable
from rummy_env.inputs import integer
from rummy_env.sim import CALLER, sample_seeds

VERSION = 3  # rises whenever the search plays differently, to keep stored results apart
DEFAULT_SAMPLES = 128
_LEAST_CHANCE, _MOST_MOVES = 0.004, 8
# A move's merit is its gain plus its log-probability times an anchor, in rewards. The anchor has a
# part for the errors of the value itself, and a part that grows with the variance of the gain.
_ANCHOR, _ANCHOR_PER_VARIANCE = 0.008, 3
ENDING_STOCK = 6
"""From this stock on, search plays to the end: a value cannot foresee who is caught with what."""
ENDING_ROUNDS = 12
"""It stops after so many rounds even then, since some rules play on long after the stock."""
_ONE_ROUND = after_rounds(1)
_TO_THE_END = after_rounds(ENDING_ROUNDS)
_DROP_BEHIND = 1.5  # standard errors, after a quarter of the samples
_FEWEST_TO_SPLIT = 16  # samples
_SAMPLES_AT_ONCE = 2048


class NetworkSearch(NetworkAgent):
    """An agent that tries each of a network's plausible moves for one round before it chooses.

    Near the end of the stock, it plays each of them out to the end of the deal instead.

    Args:
        network: An agent whose network has a value, such as `load("champion")`.
        samples: The number of worlds, drawn from the belief, in which moves are tried.
        seed: Decides those worlds.
        rival: An agent to play the other sides. By default the network plays every seat.
    """

    def __init__(
        self,
        network: Agent,
        samples: int = DEFAULT_SAMPLES,
        seed: int | None = 0,
        rival: Any = None,
    ) -> None:
        super().__init__(seed)
        agent = Adapter.of(network)
        self.name, self.network = agent.name, agent.bot
        if not (isinstance(self.network, NetworkAgent) and self.network.has_value):
            raise InputError(f"{printable(self.name)} gives no value, which search needs")
        self.samples = integer("samples", samples, 1, MAX_SAMPLES)
        self._rival = None if rival is None else Adapter.of(rival)

    def network_for(self, rules: Rules) -> Neural:
        return self.network.network_for(rules)

    def _act(self, views: Views, keys: Array) -> Array:
        probabilities = self.assess(views).probabilities
        actions = probabilities.argmax(axis=1)
        doubtful = np.unique(plausible_moves(probabilities, _LEAST_CHANCE, _MOST_MOVES)[0])
        is_ending = views.stock_size[doubtful] <= ending_stock(views.rules)
        groups = {_ONE_ROUND: doubtful[~is_ending], _TO_THE_END: doubtful[is_ending]}
        at_once = _SAMPLES_AT_ONCE // self.samples + 1
        for horizon, group in groups.items():
            for first in range(0, len(group), at_once):
                rows = group[first : first + at_once]
                actions[rows] = self._best(views[rows], keys[rows], probabilities[rows], horizon)
        return actions

    def _best(self, views: Views, keys: Array, probabilities: Array, horizon: Horizon) -> Array:
        seeds = sample_seeds(keys.tolist(), len(views), self.samples)
        splits = [self.samples // 4] if self.samples >= _FEWEST_TO_SPLIT else []
        rows, actions = plausible_moves(probabilities, _LEAST_CHANCE, _MOST_MOVES)
        best, values = probabilities.argmax(axis=1), np.zeros((len(rows), 0))
        for part in np.hsplit(seeds, splits):
            values = np.hstack([values, self._evaluate(views, part, rows, actions, horizon)])
            merits = _merits(rows, values, np.log(probabilities[rows, actions]))
            leaders = _leaders(rows, merits)
            best[rows] = actions[leaders]
            errors = (values - values[leaders]).std(axis=1) / values.shape[1] ** 0.5
            may_lead = merits + _DROP_BEHIND * errors > merits[leaders]
            may_lead[leaders] = True
            goes_on = may_lead & (np.bincount(rows, may_lead)[rows] > 1)
            rows, actions, values = rows[goes_on], actions[goes_on], values[goes_on]
            if not len(rows):
                break
        return best

    def _evaluate(
        self, views: Views, seeds: Array, rows: Array, actions: Array, horizon: Horizon
    ) -> Array:
        open_rows, positions = np.unique(rows, return_inverse=True)
        views, rivals = views[open_rows], None
        worlds = Worlds(Belief.shipped().worlds(views, seeds[open_rows]), seeds.shape[1])
        if self._rival:
            sides = side_of_each_seat(views.rules)
            rivals = Rivals([self._rival], np.where(sides == sides[views.seat, None], CALLER, 0))
        return evaluate_moves(worlds, positions, actions, self, horizon, rivals=rivals).rewards


def ending_stock(rules: Rules) -> int:
    """The stock at which a deal's ending begins. One that is refilled has no end."""
    return -1 if rules.refill_stock else ENDING_STOCK


def plausible_moves(probabilities: Array, least: float, most: int) -> tuple[Array, Array]:
    """The moves that are worth comparing, as the `positions` and `actions` of `evaluate_moves`.

    A position with only one such move is left out, since there is nothing to compare.

    Args:
        probabilities: A policy's chance of each action, as `[positions, actions]`.
        least: The chance that a move must reach.
        most: The most moves for one position. The likeliest are kept.
    """
    likeliest = np.argpartition(-probabilities, most)[:, :most]
    is_plausible = np.take_along_axis(probabilities, likeliest, 1) >= least
    has_choice = is_plausible.sum(axis=1, keepdims=True) > 1
    rows, places = np.nonzero(is_plausible & has_choice)
    return rows, likeliest[rows, places]


def _leaders(rows: Array, scores: Array) -> Array:
    """For each move, the place of the move that scores highest in its row. Rows are sorted."""
    return np.lexsort((-scores, rows))[np.searchsorted(rows, rows)]


def _merits(rows: Array, values: Array, log_probabilities: Array) -> Array:
    """How much better than the network's own choice each move now seems."""
    favourites = _leaders(rows, log_probabilities)
    gains = values - values[favourites]
    anchors = _ANCHOR + _ANCHOR_PER_VARIANCE * gains.var(axis=1) / gains.shape[1]
    return gains.mean(axis=1) + anchors * (log_probabilities - log_probabilities[favourites])


def samples_for(search: Any) -> int:
    """What the parameter `search` asks for: true, false, or a number of samples."""
    if isinstance(search, bool):
        return DEFAULT_SAMPLES if search else 0
    return integer("search", search, 0, MAX_SAMPLES)


def network_agent(
    model: bytes,
    name: str,
    seed: int | None = 0,
    temperature: float | None = None,
    search: bool | int = False,
) -> NetworkAgent:
    """The agent of a file, with the parameters that follow its name."""
    network, samples = Neural(model, name, seed, temperature), samples_for(search)
    return NetworkSearch(network, samples, seed) if samples else network
