"""An agent as advice and reviews use it: for its likely moves, and to play them out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rummy_agents.champion import Shipped
from rummy_agents.networks.neural import Neural
from rummy_agents.rollouts import Outcomes, as_agent, roll_out
from rummy_agents.search.network_search import NetworkSearch
from rummy_agents.valuation import expected_leads, valuer_of
from rummy_env import Game, Move, View, Views
from rummy_env.agent import Assessment, BotFailure
from rummy_env.errors import describe_failure, printable
from rummy_env.inputs import checked_seed


class Impression(NamedTuple):
    """What an adviser makes of a view before it has tried anything."""

    ranked: list[Move]  # the legal moves, likeliest first
    likely: list[Move]
    is_network: bool  # other agents name just one move, and are quick enough to try them all
    lead: float | None  # that it expects in this deal, if it can tell


class Adviser:
    def __init__(self, agent: Any, seed: int | None) -> None:
        self.seed = checked_seed(seed)
        self.agent = as_agent(agent, self.seed)
        self.name = self.agent.name
        # Other agents may keep state, or draw on a generator in the order that they are asked.
        self.is_thread_safe = isinstance(self.agent.bot, Shipped | Neural | NetworkSearch)

    def _assess(self, views: Views) -> Assessment:
        try:
            return self.agent.assess(views)
        except Exception as error:
            if not self.agent.source:
                raise
            reason = describe_failure(error, self.agent.source)
            raise BotFailure(f"{printable(self.name)} raised {reason}") from error

    def first_look(self, views: Views, least_chance: float) -> list[Impression]:
        """A move is likely if it is the adviser's own, or has at least that chance."""
        chances, values = self._assess(views)
        leads: list[float | None] = [None] * len(views)
        if values is not None and (valuer := valuer_of(self.agent, views.rules)):
            leads = expected_leads(views.records, values, views.rules, valuer[1]).tolist()
        impressions = []
        for view, chance, lead in zip(views, chances, leads, strict=True):
            first, *others = ranked = sorted(view.legal_moves(), key=lambda move: -chance[move])
            likely = [first, *(move for move in others if chance[move] >= least_chance)]
            impressions.append(Impression(ranked, likely, values is not None, lead))
        return impressions

    def try_moves(
        self,
        views: Views,
        moves: Sequence[Sequence[Move]],
        samples: int,
        rounds: int | None,
        streams: Sequence[Sequence[int]],
    ) -> list[Outcomes]:
        """As `roll_out`. Each view's stream of numbers names its re-deals under the seed."""
        sequences = (np.random.SeedSequence(self.seed, spawn_key=stream) for stream in streams)
        seeds = [int(sequence.generate_state(1, np.uint64)[0]) for sequence in sequences]
        return roll_out(views, moves, self.agent, samples, seeds, rounds)

    def rest_of_turn(self, view: View, move: Move) -> tuple[Move, ...]:
        """How it would go on after `move`. After a draw, that depends on the card."""
        if move.kind == "draw":
            return ()
        game = Game.from_view(view, self.seed)
        game.play(move)
        while (now := game.view(view.seat)).phase == "play":
            game.play(self._assess(Views.of([now])).probabilities[0].argmax())
        return tuple(game.moves[1:])
