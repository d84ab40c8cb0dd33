"""A search bot on the public API. Try it: rummy match monte_carlo.py:MonteCarlo greedy"""

import numpy as np

import rummy_agents
from rummy_env import Batch, Move, View


class MonteCarlo:
    """Tries each move in the same re-deals of the unseen cards, and lets `greedy` play on."""

    def __init__(self, samples: int = 64) -> None:
        self.samples = samples
        self.policy = rummy_agents.load("greedy")

    def choose(self, view: View) -> Move:
        moves, usual = view.legal_moves(), self.policy.choose(view)
        if len(moves) == 1:
            return usual
        batch = Batch.from_views([view] * len(moves), self.samples, [view.turns] * len(moves))
        points = batch.play_out(self.policy, first=np.repeat(moves, self.samples))
        leads = (points[:, view.seat] - points.mean(axis=1)).reshape(len(moves), -1)
        gains = leads - leads[moves.index(usual)]
        # The move that looks best is often just the luckiest, so each must beat its own noise.
        sure_gains = gains.mean(axis=1) - gains.std(axis=1) / np.sqrt(self.samples)
        return moves[sure_gains.argmax()] if sure_gains.max() > 0 else usual
