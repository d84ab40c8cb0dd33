"""One of our agents as an OpenSpiel policy."""

import os
from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

from open_spiel.python.policy import Policy

from rummy_env.agent import Adapter, PerGame
from rummy_env.engine.state import Array
from rummy_env.errors import InputError, printable, quoted
from rummy_env.game.refusals import legal_move
from rummy_env.game.views import Views
from rummy_env.open_spiel.game import RummyGame, RummyState, check_game


def as_policy(agent: Any, game: RummyGame) -> Policy:
    """An agent, a bot or a function as an OpenSpiel policy for all the players.

    The policy has the agent's `action_probabilities`. An agent that does not give them is asked
    for its move, which gets all the probability. A mixture is given as all its members, exactly.
    """
    if isinstance(agent, str | os.PathLike):
        raise InputError(f"give an agent, not its name: rummy_agents.load({quoted(str(agent))})")
    check_game(game)
    agent = Adapter.of(agent)
    if isinstance(agent.bot, PerGame):
        raise InputError(
            f"{printable(agent.name)} keeps state, but a policy is asked about states in any "
            "order: give an agent without one_per_game"
        )
    agent.check_rules(game.rules)
    if isinstance(agent.bot, _Mixture):
        return _MixedPolicy(agent.bot, game)
    return _AgentPolicy(agent, game)


@runtime_checkable
class _Mixture(Protocol):
    members: Sequence[Adapter]
    weights: Array


class _MoverPolicy(Policy):  # type: ignore[misc]
    """For every player. Only the one who is to move has any chances."""

    def __init__(self, game: RummyGame) -> None:
        super().__init__(game, list(range(game.num_players())))

    def action_probabilities(
        self, state: RummyState, player_id: int | None = None
    ) -> dict[int, float]:
        player = state.current_player()
        if player < 0 or player_id not in (None, player):
            return {}
        return self._for_mover(state, player)

    def _for_mover(self, state: RummyState, player: int) -> dict[int, float]:
        raise NotImplementedError


class _MixedPolicy(_MoverPolicy):
    """A member counts by its weight, and by how often it would have made the player's moves."""

    def __init__(self, mixture: _Mixture, game: RummyGame) -> None:
        if game.rules.partners:
            raise InputError(
                "partners share a mixture's member, which no policy for one player can express: "
                "give one of its members"
            )
        super().__init__(game)
        self._weights = mixture.weights
        self._members = [as_policy(member, game) for member in mixture.members]

    def _for_mover(self, state: RummyState, player: int) -> dict[int, float]:
        weights, earlier = self._weights, self.game.new_initial_state()
        for action in state.history():
            if earlier.current_player() == player:
                reach = weights * [
                    one.action_probabilities(earlier)[action] for one in self._members
                ]
                weights = reach / reach.sum() if reach.any() else weights  # else it never gets here
            earlier.apply_action(action)
        chances = [list(one.action_probabilities(state).values()) for one in self._members]
        return dict(zip(state.legal_actions(), (weights @ chances).tolist(), strict=True))


class _AgentPolicy(_MoverPolicy):
    def __init__(self, agent: Adapter, game: RummyGame) -> None:
        super().__init__(game)
        self.agent = agent

    def _for_mover(self, state: RummyState, player: int) -> dict[int, float]:
        view, legal = state.view(player), state.legal_actions()
        chances = self.agent.action_probabilities(Views.of([view]))
        if chances is None:
            chosen = legal_move(view, self.agent.choose(view))
            return {action: float(action == chosen) for action in legal}
        weights = chances[0, legal].astype(float)
        return dict(zip(legal, (weights / weights.sum()).tolist(), strict=True))
