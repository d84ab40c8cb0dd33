"""What an agent really plays at each decision of a tree."""

from typing import Any

import numpy as np

from rummy_agents.bots.mixed import MixedAgent
from rummy_agents.exact.passes import reach_of
from rummy_agents.exact.tree import Tree
from rummy_agents.transcripts import Speaker
from rummy_env import InputError, Views, refusal
from rummy_env.agent import Adapter, PerGame, moved_illegally
from rummy_env.compiled import Array
from rummy_env.errors import printable

_AT_ONCE = 4096  # views, so that an agent which cannot be measured is refused soon
_SPOT_CHECKS = 16  # of them, in which an agent must play as it says that it does


class UnknownChances(InputError):
    """An agent's chance of each move cannot be known, so no exact answer can be given for it."""


def policy_of(agent: Any, tree: Tree) -> Array:
    """The probability of each move. An agent is not asked where its own play never leads."""
    agent = Adapter.of(agent)
    agent.check_rules(tree.rules)
    if isinstance(agent.bot, MixedAgent):
        return _policy_of_mixture(agent.bot, tree)
    if isinstance(agent.bot, PerGame):
        raise _unknown(agent, "it keeps state from one move to the next")
    if isinstance(agent.bot, Speaker):
        raise _unknown(agent, "a language model's answers vary")
    policy = np.ones(len(tree.actions))
    keys = np.random.default_rng(0)
    for decisions, views in tree.levels:
        # Until a decision is filled in, each of its moves has the reach of the decision itself.
        (reached,) = np.nonzero(reach_of(tree, policy)[tree.graph.first_move[decisions]])
        for first in range(0, len(reached), _AT_ONCE):
            rows = reached[first : first + _AT_ONCE]
            moves, owners = tree.moves_of(decisions[rows])
            chances = _chances(agent, views[rows], keys)[owners, tree.actions[moves]]
            totals = np.bincount(owners, chances)
            if not np.allclose(totals, 1, atol=1e-4) or chances.min() < 0:
                raise _unknown(agent, "its probabilities for the legal moves do not sum to 1")
            policy[moves] = chances / totals[owners]
    return policy


def _policy_of_mixture(mixture: MixedAgent, tree: Tree) -> Array:
    """At each decision, a member counts by its weight and by how often its own play leads there."""
    reach = mixture.weights @ [reach_of(tree, policy_of(one, tree)) for one in mixture.members]
    moves, decisions = tree.moves_of(np.arange(len(tree.graph.seats)))
    totals = np.bincount(decisions, reach[moves])[decisions]
    policy, is_reached = np.ones(len(tree.actions)), totals > 0
    policy[moves[is_reached]] = reach[moves[is_reached]] / totals[is_reached]
    return policy


def _chances(agent: Adapter, views: Views, keys: np.random.Generator) -> Array:
    """`[views, actions]`, from the agent's own account or else from asking it twice."""
    chances = agent.action_probabilities(views)
    if chances is not None:
        if chances.shape != (len(views), views.rules.num_actions):
            raise _unknown(agent, "its probabilities are not in the shape [views, actions]")
        played = _ask(agent, views[:_SPOT_CHECKS], keys)
        if not chances[np.arange(len(played)), played].all():
            raise _unknown(agent, "it played a move to which it gives no probability")
        return chances
    actions = _ask(agent, views, keys)
    if (_ask(agent, views[::-1], keys)[::-1] != actions).any():
        raise _unknown(
            agent, "it gave two answers for one view, so it draws its own lots or keeps state"
        )
    return actions[:, None] == np.arange(views.rules.num_actions)


def _ask(agent: Adapter, views: Views, keys: np.random.Generator) -> Array:
    actions = agent.ask(views, keys.integers(2**64, size=len(views), dtype=np.uint64))
    is_legal = views.action_masks() & (actions[:, None] == np.arange(views.rules.num_actions))
    for row in np.flatnonzero(~is_legal.any(axis=1)).tolist():
        raise moved_illegally(agent.name, refusal(views[row], actions[row]))
    return actions


def _unknown(agent: Adapter, reason: str) -> UnknownChances:
    return UnknownChances(
        f"the chances of {printable(agent.name)} cannot be known: {reason}. An exact answer needs "
        "an agent that always answers a view alike, or one with action_probabilities(views)"
    )
