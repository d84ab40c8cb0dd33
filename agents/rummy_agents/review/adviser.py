"""An agent as advice and reviews use it: for its likely moves, and to play them out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rummy_agents.loading.names import load
from rummy_agents.networks.neural import network_of, points_payoff
from rummy_agents.search import Outcomes, Worlds, after_rounds, evaluate_moves
from rummy_agents.search.points import expected_leads
from rummy_env import Game, Move, Rules, View, Views
from rummy_env.agent import Adapter
from rummy_env.inputs import checked_seed


class FirstLook(NamedTuple):
    """What an adviser makes of a view before it has tried anything."""

    ranked: list[Move]  # the legal moves, likeliest first
    likely: list[Move]
    is_network: bool  # other agents name just one move, and are quick enough to try them all
    lead: float | None  # that it expects in this deal, if it can tell


class Adviser:
    def __init__(self, agent: Any, seed: int | None, rules: Rules) -> None:
        self.seed = checked_seed(seed)
        self.agent = Adapter.of(load(agent, self.seed))
        self.agent.check_rules(rules)
        self.is_thread_safe = network_of(self.agent, rules) is not None
        self._payoff = points_payoff(self.agent, rules)
        self.uses_values = self._payoff is not None  # in place of the rest of the deal

    def first_look(self, views: Views, least_chance: float) -> list[FirstLook]:
        """A move is likely if it is the adviser's own, or has at least that chance."""
        chances, values = self.agent.assess(views)
        leads = [None] * len(views)
        if values is not None and self._payoff:
            win_weight = self._payoff.win_weight
            leads = expected_leads(views.records, values, views.rules, win_weight).tolist()
        looks = []
        for view, chance, lead in zip(views, chances, leads, strict=True):
            ranked = sorted(view.legal_moves(), key=lambda move: -chance[move])
            likely = ranked[:1] + [move for move in ranked[1:] if chance[move] >= least_chance]
            looks.append(FirstLook(ranked, likely, values is not None, lead))
        return looks

    def try_moves(
        self,
        views: Views,
        moves: Sequence[Sequence[Move]],
        samples: int,
        rounds: int | None,
        streams: Sequence[Sequence[int]],
    ) -> Outcomes:
        """Evaluate each view's moves. Its stream of numbers names its re-deals under the seed."""
        sequences = (np.random.SeedSequence(self.seed, spawn_key=stream) for stream in streams)
        seeds = [int(sequence.generate_state(1, np.uint64)[0]) for sequence in sequences]
        worlds = Worlds.sample(views, samples, seeds)
        positions = np.arange(len(views)).repeat(list(map(len, moves)))
        horizon = after_rounds(rounds) if rounds and self.uses_values else None
        return evaluate_moves(worlds, positions, np.concatenate(moves), self.agent, horizon)

    def rest_of_turn(self, view: View, move: Move) -> tuple[Move, ...]:
        """How it would go on after `move`. After a draw, that depends on the card."""
        if move.kind == "draw":
            return ()
        game = Game.from_view(view, self.seed)
        game.play(move)
        while (now := game.view(view.seat)).phase == "play":
            game.play(self.agent.assess(Views.of([now])).probabilities[0].argmax())
        return tuple(game.moves[1:])
