"""Search on top of any network that has a value."""

from typing import Any

import numpy as np

from rummy_agents.agent import Assessment, SeededAgent
from rummy_agents.networks.neural import Neural
from rummy_agents.networks.payoff import Payoff
from rummy_agents.search.belief import Belief
from rummy_agents.search.rounds import Rivals, plausible_moves, value_after_a_round
from rummy_env import InputError, Rules, Views
from rummy_env.agent import Adapter
from rummy_env.compiled import Array
from rummy_env.errors import printable
from rummy_env.inputs import integer
from rummy_env.sim import sample_seeds

DEFAULT_SAMPLES, MAX_SAMPLES = 128, 10_000
_PLAUSIBLE, _MOST_MOVES = 0.02, 8
# A move's merit is its gain plus its log-probability times an anchor, in rewards. The anchor has a
# part for the errors of the value itself, and a part that grows with the variance of the gain.
_ANCHOR, _ANCHOR_PER_VARIANCE = 0.008, 16
_FIRST_LOOK, _HOPE = 4, 1.5  # after one sample in 4, moves this many errors behind are dropped
_SAMPLES_AT_ONCE = 2048


def samples_for(search: Any) -> int:
    """What the parameter `search` asks for: true, false, or a number of samples."""
    if isinstance(search, bool):
        return DEFAULT_SAMPLES * search
    return integer("search", search, 0, MAX_SAMPLES)


class NetworkSearch(SeededAgent):
    """Tries each plausible move for one round, in `samples` worlds drawn from the belief.

    The network plays every seat, unless it is told which agent its `rival` is.
    """

    def __init__(
        self,
        network: Neural,
        samples: int = DEFAULT_SAMPLES,
        seed: int | None = 0,
        rival: Any = None,
    ) -> None:
        super().__init__(seed)
        if not network.has_value:
            raise InputError(f"{printable(network.name)} gives no value, which search needs")
        self.name, self.network = network.name, network
        self.samples = integer("samples", samples, 1, MAX_SAMPLES)
        self._rival = None if rival is None else Adapter.of(rival)

    def check_rules(self, rules: Rules) -> None:
        self.network.check_rules(rules)

    def assess(self, views: Views) -> Assessment:
        return self.network.assess(views)

    def _act(self, views: Views, keys: Array) -> Array:
        probabilities, at_once = self.assess(views).probabilities, _SAMPLES_AT_ONCE // self.samples
        actions = probabilities.argmax(axis=1)
        doubtful = np.unique(plausible_moves(probabilities, _PLAUSIBLE, _MOST_MOVES)[0])
        for first in range(0, len(doubtful), at_once + 1):
            rows = doubtful[first : first + at_once + 1]
            actions[rows] = self._best(views[rows], keys[rows], probabilities[rows])
        return actions

    def _best(self, views: Views, keys: Array, probabilities: Array) -> Array:
        seeds = sample_seeds(keys.tolist(), len(views), self.samples)
        rows, actions = plausible_moves(probabilities, _PLAUSIBLE, _MOST_MOVES)
        best, values = probabilities.argmax(axis=1), np.zeros((len(rows), 0))
        is_brief = self.samples < 4 * _FIRST_LOOK
        for part in [seeds] if is_brief else np.hsplit(seeds, [self.samples // _FIRST_LOOK]):
            values = np.hstack([values, self._try(views, part, rows, actions)])
            merits = _merits(rows, values, np.log(probabilities[rows, actions]))
            leaders = _leaders(rows, merits)
            best[rows] = actions[leaders]
            errors = (values - values[leaders]).std(axis=1) / values.shape[1] ** 0.5
            has_hope = merits + _HOPE * errors > merits[leaders]
            has_hope[leaders] = True
            goes_on = has_hope & (np.bincount(rows, has_hope)[rows] > 1)
            rows, actions, values = rows[goes_on], actions[goes_on], values[goes_on]
            if not len(rows):
                break
        return best

    def _try(self, views: Views, seeds: Array, rows: Array, actions: Array) -> Array:
        """`[moves, samples]`. The moves of one view meet the same worlds."""
        asked, places = np.unique(rows, return_inverse=True)
        views, seeds, samples = views[asked], seeds[asked], seeds.shape[1]
        worlds = Belief.shipped().worlds(views, seeds)
        games = worlds.take((samples * places[:, None] + np.arange(samples)).ravel())
        judge, payoff = self.network.judge, self.network.card.payoff or Payoff()
        rivals = Rivals.all_others(self._rival, games) if self._rival else None
        values = value_after_a_round(games, actions.repeat(samples), judge, payoff, rivals)
        return values.reshape(len(rows), samples)


def _leaders(rows: Array, scores: Array) -> Array:
    """For each move, the place of the move that scores highest in its row. Rows are sorted."""
    return np.lexsort((-scores, rows))[np.searchsorted(rows, rows)]


def _merits(rows: Array, values: Array, log_probabilities: Array) -> Array:
    """How much better than the network's own choice each move now seems."""
    favourites = _leaders(rows, log_probabilities)
    gains = values - values[favourites]
    anchors = _ANCHOR + _ANCHOR_PER_VARIANCE * gains.var(axis=1) / gains.shape[1]
    return gains.mean(axis=1) + anchors * (log_probabilities - log_probabilities[favourites])


def network_agent(
    model: bytes,
    name: str,
    seed: int | None = 0,
    temperature: float = 0.0,
    search: bool | int = False,
) -> SeededAgent:
    """The agent of a file, with the parameters that follow its name."""
    network, samples = Neural(model, name, seed, temperature), samples_for(search)
    return NetworkSearch(network, samples, seed) if samples else network
