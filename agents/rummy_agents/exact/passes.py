"""The passes over a tree. A *policy* gives each move's probability at its decision."""

import numpy as np

from rummy_agents.exact.tree import Graph, Tree
from rummy_env.compiled import Array, kernel


def reach_of(tree: Tree, policy: Array) -> Array:
    """For each move, the chance that its seat plays up to it and then makes it, if allowed to."""
    reach = np.empty_like(policy)
    for seat in (0, 1):
        fill_reach(tree.graph, seat, policy, reach)
    return reach


def final_values(tree: Tree, seat: int, reach: Array) -> Array:
    """What each of a seat's moves wins in the deals in which it is that seat's last."""
    return tree.payoffs @ reach if seat == 0 else -(reach @ tree.payoffs)


def best_response_values(tree: Tree, reach: Array) -> tuple[float, float]:
    """The lead that the best response earns as seat 0, and as seat 1."""
    values = [final_values(tree, seat, reach) for seat in (0, 1)]
    for seat in (0, 1):
        _back_up_best(tree.graph, seat, values[seat])
    return float(values[0][0]), float(values[1][0])


@kernel
def fill_reach(graph: Graph, seat: int, policy: Array, reach: Array) -> None:
    reach[0] = 1
    for decision in range(len(graph.seats)):
        if graph.seats[decision] == seat:
            total = 0.0
            for link in range(graph.first_parent[decision], graph.first_parent[decision + 1]):
                total += reach[graph.parents[link]]
            for move in range(graph.first_move[decision], graph.first_move[decision + 1]):
                reach[move] = total * policy[move]


@kernel
def _back_up_best(graph: Graph, seat: int, values: Array) -> None:
    for decision in range(len(graph.seats) - 1, -1, -1):
        if graph.seats[decision] == seat:
            best = -np.inf
            for move in range(graph.first_move[decision], graph.first_move[decision + 1]):
                best = max(best, values[move])
            for link in range(graph.first_parent[decision], graph.first_parent[decision + 1]):
                values[graph.parents[link]] += best


@kernel
def add_regrets(graph: Graph, seat: int, policy: Array, values: Array, regrets: Array) -> None:
    """Back up a seat's counterfactual values, and add what each move gains over the policy."""
    for decision in range(len(graph.seats) - 1, -1, -1):
        if graph.seats[decision] == seat:
            moves = range(graph.first_move[decision], graph.first_move[decision + 1])
            expected = 0.0
            for move in moves:
                expected += policy[move] * values[move]
            for move in moves:
                regrets[move] += values[move] - expected
            for link in range(graph.first_parent[decision], graph.first_parent[decision + 1]):
                values[graph.parents[link]] += expected


@kernel
def normalise(graph: Graph, seat: int, weights: Array, policy: Array) -> None:
    """Play a seat's moves in proportion to their positive weights, or evenly if there are none."""
    for decision in range(len(graph.seats)):
        if graph.seats[decision] == seat:
            moves = range(graph.first_move[decision], graph.first_move[decision + 1])
            total = 0.0
            for move in moves:
                total += max(weights[move], 0.0)
            for move in moves:
                policy[move] = max(weights[move], 0.0) / total if total else 1 / len(moves)
