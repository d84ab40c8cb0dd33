"""An equilibrium by counterfactual regret minimisation, and the agent that plays it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rummy_agents.agent import SeededAgent
from rummy_agents.exact import passes
from rummy_agents.exact.tree import Tree, tree_of
from rummy_agents.progress import progress_bar
from rummy_env import InputError, Rules, RulesLike, Views, observation_layout
from rummy_env.agent import Assessment
from rummy_env.compiled import Array
from rummy_env.inputs import integer

MAX_ITERATIONS = 1_000_000
_AT_ONCE = 4096  # views
_KEY_FIELDS = ("history", "hand", "pile_depth")
_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=512, dtype=np.uint64)


def solve(
    rules: RulesLike = "mini", iterations: int = 256, *, seed: int | None = 0, progress: bool = True
) -> "Solution":
    """Find an equilibrium of one deal by discounted CFR, and return the agent that plays it.

    Args:
        iterations: How many times to update each seat. More give a less exploitable agent.
        seed: Decides the agent's moves, where the equilibrium mixes several.

    Raises:
        Unsolvable: If the game is too large, or not for two players.
    """
    iterations = integer("iterations", iterations, 1, MAX_ITERATIONS)
    tree = tree_of(Rules.load(rules))
    averages = discounted_cfr(tree)
    with progress_bar(iterations, progress, "iterations") as advance:
        for _ in range(iterations):
            average = next(averages)
            advance(1)
    return Solution(tree, average, seed)


def discounted_cfr(tree: Tree) -> Iterator[Array]:
    """After each iteration, the weight of each move in the average strategy.

    This is DCFR(1.5, 0, 2) of Brown and Sandholm (arXiv 1809.04040), with alternating updates.
    """
    graph = tree.graph
    policy, regrets, average = np.zeros((3, len(tree.actions)))
    for seat in (0, 1):
        passes.normalise(graph, seat, regrets, policy)
    reach = passes.reach_of(tree, policy)
    for iteration in range(1, MAX_ITERATIONS + 1):
        for seat in (0, 1):
            values = passes.final_values(tree, seat, reach)
            passes.add_regrets(graph, seat, policy, values, regrets)
            passes.normalise(graph, seat, regrets, policy)
            passes.fill_reach(graph, seat, policy, reach)
        kept = iteration**1.5 / (iteration**1.5 + 1)
        regrets *= np.where(regrets > 0, kept, 0.5)
        average += iteration**2 * reach
        yield average


class Solution(SeededAgent):
    """The agent that `solve` returns. It plays every deal of a match as if it were the first.

    Args:
        weights: For each move of the tree, how often to play it beside the others of its decision.

    Attributes:
        value (float): The lead of seat 0, in points a deal, when the agent plays itself.
        exploitability (float): What the best response wins from it, in points a deal.
    """

    name = "solution"

    def __init__(self, tree: Tree, weights: Array, seed: int | None = 0) -> None:
        from scipy import sparse

        super().__init__(seed)
        self.rules = tree.rules
        policy = np.ones(len(weights))
        for seat in (0, 1):
            passes.normalise(tree.graph, seat, weights, policy)
        reach = passes.reach_of(tree, policy)
        self.value = float(reach @ passes.final_values(tree, 0, reach))
        self.exploitability = sum(passes.best_response_values(tree, reach)) / 2

        keys = np.concatenate([_keys_of(level.views) for level in tree.levels])
        decisions = np.concatenate([level.decisions for level in tree.levels])
        order = keys.argsort()
        moves, owners = tree.moves_of(decisions[order])
        shape = len(keys), self.rules.num_actions
        self._keys = keys[order]
        self._policy = sparse.csr_array((policy[moves], (owners, tree.actions[moves])), shape)

    def check_rules(self, rules: Rules) -> None:
        """Raise InputError unless a deal under these rules is the one that was solved."""
        if rules != self.rules and not rules.has_same_deals(self.rules):
            raise InputError(f"this is the solution of another game ({self.rules}): solve {rules}")

    def action_probabilities(self, views: Views) -> Array:
        """As `[views, actions]`, for deals that were played from their start."""
        views = Views.of(views)
        self.check_rules(views.rules)
        probabilities = views.action_masks().astype(np.float64)
        has_choice = probabilities.sum(axis=1) > 1
        keys = _keys_of(views[has_choice])
        rows = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        if (self._keys[rows] != keys).any():
            raise InputError("a solution needs the deal's history: play the deal from its start")
        probabilities[has_choice] = self._policy[rows].toarray()
        return probabilities

    def assess(self, views: Views) -> Assessment:
        """The equilibrium's probabilities, which is what imitation learns. It has no values."""
        return Assessment(self.action_probabilities(views).astype(np.float32), None)

    def _act(self, views: Views, keys: Array) -> Array:
        bounds = self.action_probabilities(views).cumsum(axis=1)
        uniform = (keys >> np.uint64(32)) / 2**32
        return (bounds > uniform[:, None] * bounds[:, -1:]).argmax(axis=1)


def _keys_of(views: Views) -> Array:
    """A 64-bit hash of what a decision depends on: the moves so far, the hand and the pile."""
    layout = observation_layout(views.rules, "history")
    keys = np.empty(len(views), np.uint64)
    for first in range(0, len(views), _AT_ONCE):
        observations = views[first : first + _AT_ONCE].observations("history")
        known: Any = np.hstack([observations[:, layout[name]] for name in _KEY_FIELDS])
        keys[first : first + _AT_ONCE] = known.astype(np.uint64) @ _MULTIPLIERS[: known.shape[1]]
    return keys
