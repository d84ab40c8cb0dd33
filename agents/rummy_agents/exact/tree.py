"""The whole game tree of one deal, in sequence form, grown level by level with the engine.

A *decision* is a public history together with the mover's hand. The order in which that hand was
drawn tells its owner nothing more, so several earlier moves may lead to one decision. A payoff
depends on each seat's last *move*, which makes a strategy's value a product with a sparse matrix.
"""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rummy_agents.exact.worlds import (
    Worlds,
    as_games,
    count_deals,
    every_deal,
    legal_actions,
    play_moves,
)
from rummy_env import InputError, Rules, RulesLike, Views
from rummy_env.compiled import DRAW, Array
from rummy_env.sim import GameArray, Stepper, Task

MAX_DECISIONS = 1_000_000
MAX_WORLDS = 2_000_000  # in one level
MAX_WIDTH = 300_000  # decisions in one level, each of which is briefly a whole game
MAX_DEPTH = 64  # moves in a deal


class Unsolvable(InputError):
    """The rules are not those of a small two-player game, so its tree cannot be walked."""


class Graph(NamedTuple):
    """Decisions, each after those that lead to it. Move 0 is the start, before any other."""

    seats: Array  # who makes each decision
    first_move: Array  # decision `d` has the moves from `first_move[d]` up to `first_move[d + 1]`
    first_parent: Array  # the same, for its places in `parents`
    parents: Array  # the seat's earlier moves after which it may face the decision


class Choices(NamedTuple):
    """The decisions of one level that have more than one legal move."""

    decisions: Array
    views: Views


@dataclass(frozen=True)
class Tree:
    rules: Rules
    graph: Graph
    actions: Array  # of each move
    payoffs: Any  # sparse: seat 0's lead times its chance, by seat 0's and seat 1's last moves
    levels: list[Choices]

    def moves_of(self, decisions: Array) -> tuple[Array, Array]:
        """All the moves of these decisions, and for each the place of its decision among them."""
        first = self.graph.first_move[decisions]
        owners, offsets = _spread(self.graph.first_move[decisions + 1] - first)
        return first[owners] + offsets, owners


def is_solvable(rules: RulesLike) -> bool:
    """Whether `exploitability` and `solve` accept these rules. Finding out can take seconds."""
    return _is_solvable(Rules.load(rules))


@functools.lru_cache(maxsize=64)  # a refusal takes as long as a tree
def _is_solvable(rules: Rules) -> bool:
    try:
        tree_of(rules)
    except Unsolvable:
        return False
    return True


@functools.lru_cache(maxsize=1)
def tree_of(rules: Rules) -> Tree:
    if rules.players != 2:
        raise Unsolvable(f"exact answers are for two players, not {rules.players}")
    _check_size(rules, count_deals(rules), MAX_WORLDS, "deals")
    if rules.refill_stock:
        raise Unsolvable("exact answers need a stock that runs out: set refill_stock=false")
    builder = _Builder(rules)
    tables, worlds = every_deal(rules)
    while len(worlds.table):
        tables, worlds = builder.add_level(tables, worlds)
    return builder.tree()


class _Builder:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._decisions, self._moves = 0, 1  # how many there are so far
        self._levels: list[Choices] = []
        self._parts: list[tuple[Array, ...]] = []  # of the graph, from each level
        self._endings: list[tuple[Array, ...]] = []

    def add_level(self, tables: GameArray, worlds: Worlds) -> tuple[GameArray, Worlds]:
        """Add the decisions that are faced in these worlds, and return what follows them."""
        movers = tables.seen["to_move"][worlds.table]
        rows = np.arange(len(movers))
        firsts, decision_of = _groups(worlds.table, worlds.hands[rows, movers])
        _check_size(self._rules, len(self._levels) + 1, MAX_DEPTH, "moves in a row")
        _check_size(self._rules, len(firsts), MAX_WIDTH, "decisions at one depth")
        _check_size(self._rules, self._decisions + len(firsts), MAX_DECISIONS, "decisions")
        games = as_games(tables, worlds.take(firsts))
        counts, actions = self._add_decisions(games, decision_of, worlds.last_moves[rows, movers])

        # The move that is now made replaces those by which equal worlds came about.
        distinct, _ = _groups(decision_of, worlds.hands[rows, 1 - movers])
        owners, offsets = _spread(counts[decision_of[distinct]])
        sources = distinct[owners]
        moves = (counts.cumsum() - counts)[decision_of[sources]] + offsets
        stock_sizes = tables.seen["stock_size"][worlds.table[sources]]
        outcomes = np.where(actions[moves] == DRAW, stock_sizes, 1)
        _check_size(self._rules, outcomes.sum(), MAX_WORLDS, "positions at one depth")

        owners, draws = _spread(outcomes)
        sources, moves = sources[owners], moves[owners]
        worlds = worlds.take(sources)
        worlds.last_moves[np.arange(len(moves)), movers[sources]] = self._moves + moves
        worlds.chance[:] /= outcomes[owners]
        self._moves += len(actions)
        ended, leads = play_moves(tables, worlds, actions[moves], draws)
        self._endings.append(((leads * worlds.chance)[ended], *worlds.last_moves[ended].T))
        going_on = games, decision_of[sources][~ended], actions[moves][~ended]
        return self._next_tables(worlds.take(~ended), *going_on)

    def _add_decisions(
        self, games: GameArray, decision_of: Array, parents: Array
    ) -> tuple[Array, Array]:
        """Returns how many moves each has, and the actions of them all."""
        counts, actions = legal_actions(games)
        (choices,) = np.nonzero(counts > 1)
        views, _ = games.views(choices)
        self._levels.append(Choices(self._decisions + choices, views.copy()))
        links, _ = _groups(decision_of, parents)
        parent_counts = np.bincount(decision_of[links])
        seats = games.seen["to_move"].copy()
        self._parts.append((seats, counts, actions, parent_counts, parents[links]))
        self._decisions += len(games)
        return counts, actions

    def _next_tables(
        self, worlds: Worlds, games: GameArray, decisions: Array, actions: Array
    ) -> tuple[GameArray, Worlds]:
        """A table for each action that was played at each of the old ones."""
        if not len(actions):
            return games, worlds
        firsts, table_of = _groups(worlds.table, actions)
        _check_size(self._rules, len(firsts), MAX_WIDTH, "decisions at one depth")
        stepper = Stepper(Task(self._rules), len(firsts))
        stepper.start_as(stepper.rows, games.take(decisions[firsts]))
        stepper.play(stepper.rows, actions[firsts])
        return stepper.games, worlds._replace(table=table_of)

    def tree(self) -> Tree:
        from scipy import sparse

        parts = map(np.concatenate, zip(*self._parts, strict=True))
        seats, counts, actions, parent_counts, parents = parts
        first_move = np.concatenate([[1], counts]).cumsum()
        first_parent = np.concatenate([[0], parent_counts]).cumsum()
        leads, *last_moves = map(np.concatenate, zip(*self._endings, strict=True))
        payoffs = sparse.csr_array((leads, tuple(last_moves)), shape=(self._moves, self._moves))
        graph = Graph(seats, first_move, first_parent, parents)
        return Tree(self._rules, graph, np.concatenate([[DRAW], actions]), payoffs, self._levels)


def _check_size(rules: Rules, size: int, limit: int, what: str) -> None:
    if size > limit:
        raise Unsolvable(
            f"this game ({rules}) is too large for exact answers, with over {limit:,} {what}: "
            "use the preset mini, or fewer cards or turns"
        )


def _groups(major: Array, minor: Array) -> tuple[Array, Array]:
    """The first row of each distinct pair, in sorted order, and for each row its pair's number."""
    values = np.unique(minor)
    keys = major * len(values) + np.searchsorted(values, minor)
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, numbers


def _spread(counts: Array) -> tuple[Array, Array]:
    """Number `counts[i]` items for each `i`: for `[2, 1]`, the owners 0 0 1 and offsets 0 1 0."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
