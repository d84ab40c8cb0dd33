"""One of our agents as an OpenSpiel policy."""

import os
from typing import Any

from open_spiel.python.policy import Policy

from rummy_env.agent import Adapter, PerGame
from rummy_env.errors import InputError, printable, quoted
from rummy_env.game.refusals import legal_move
from rummy_env.game.views import Views
from rummy_env.open_spiel.game import RummyGame, RummyState


def as_policy(agent: Any, game: RummyGame) -> Policy:
    """One of our agents as an OpenSpiel policy for all the players.

    The policy has the agent's `action_probabilities`. An agent that does not give them is asked
    for its move, which gets all the probability.

    Args:
        agent: An agent, a bot or a function. It is given the view of the player to move.
        game: The game that it is to play.
    """
    if isinstance(agent, str | os.PathLike):
        raise InputError(f"give an agent, not its name: rummy_agents.load({quoted(str(agent))})")
    if not isinstance(game, RummyGame):
        raise InputError(f"{quoted(game)} is not our game: use pyspiel.load_game('rummy500')")
    agent = Adapter.of(agent)
    if isinstance(agent.bot, PerGame):
        raise InputError(
            f"{printable(agent.name)} keeps state, but a policy is asked about states in any "
            "order: give an agent without one_per_game"
        )
    agent.check_rules(game.rules)
    return _AgentPolicy(agent, game)


class _AgentPolicy(Policy):  # type: ignore[misc]
    def __init__(self, agent: Adapter, game: RummyGame) -> None:
        super().__init__(game, list(range(game.num_players())))
        self.agent = agent

    def action_probabilities(
        self, state: RummyState, player_id: int | None = None
    ) -> dict[int, float]:
        player = state.current_player()
        if player < 0 or player_id not in (None, player):
            return {}
        view, legal = state.view(player), state.legal_actions()
        chances = self.agent.action_probabilities(Views.of([view]))
        if chances is None:
            chosen = legal_move(view, self.agent.choose(view))
            return {action: float(action == chosen) for action in legal}
        weights = chances[0, legal].astype(float)
        return dict(zip(legal, (weights / weights.sum()).tolist(), strict=True))
