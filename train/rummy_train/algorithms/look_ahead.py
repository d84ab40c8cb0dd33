"""Expert iteration on endings: play each plausible move out, and learn what each is worth."""

import numpy as np
import torch
from torch import Tensor

from rummy_agents.search import ENDING_ROUNDS, after_rounds, ending_stock, plausible_moves
from rummy_env import Views
from rummy_env.compiled import Array
from rummy_train.games.self_play import SelfPlayGames
from rummy_train.learn.model import Model
from rummy_train.learn.replay import Replay
from rummy_train.learn.rollout import Moves

_LEAST_CHANCE, _MOST_TRIED = 0.004, 4
# Positions, of about 300 bytes each. One playout is mostly luck, which a short memory would learn.
_KEPT = 1 << 21
# In rewards. A match that one card decides would otherwise drown many ordinary endings.
_MOST_GAIN = 3.0
_TEMPERATURE = 0.02  # in rewards: a move's score settles at its value divided by this
_AT_ONCE = 1024  # positions; the layers of more no longer fit a processor's cache


class LookAhead:
    """Searches the endings of a learner's games, and keeps the latest to learn from."""

    def __init__(self, model: Model, games: SelfPlayGames) -> None:
        self._model, self._games = model, games
        self._ending_stocks = np.array([ending_stock(rules) for rules in games.rules])
        self.kept = Replay(_KEPT)
        # By the hash of an observation. Melds in another order lead to the same positions.
        self._judged: dict[int, tuple[int, float]] = {}

    def forget_judgements(self) -> None:
        """Call it once the weights have changed."""
        self._judged.clear()

    def search(self, moves: Moves, chances: Tensor) -> None:
        """Try the plausible moves in those games of the last `look` that are near their end."""
        games, numbers = self._games, moves["games"].numpy(force=True)
        stocks = moves["observations"][:, games.encoding.layout["stock_size"].start]
        is_late = (
            stocks.numpy(force=True) <= self._ending_stocks[games.line_up.rule_numbers[numbers]]
        )
        late = np.flatnonzero(is_late & moves["moved"].numpy(force=True))
        probabilities = chances[late].numpy(force=True)
        rows, actions = plausible_moves(probabilities, _LEAST_CHANCE, _MOST_TRIED)
        if not len(rows):
            return
        values = games.try_moves(late[rows], actions, self._judge, after_rounds(ENDING_ROUNDS))

        searched, firsts, rows = np.unique(rows, return_index=True, return_inverse=True)
        places, shape = (rows, np.arange(len(rows)) - firsts[rows]), (len(searched), _MOST_TRIED)
        tried, worth = np.full(shape, -1), np.zeros(shape, np.float32)
        tried[places], worth[places] = actions, values
        is_favourite = tried == probabilities[searched].argmax(axis=1, keepdims=True)
        gains = (worth - (worth * is_favourite).sum(1, keepdims=True)).clip(-_MOST_GAIN, _MOST_GAIN)
        self.kept.add(moves["observations"][late[searched]].numpy(force=True), tried, gains)

    def _judge(self, views: Views) -> tuple[Array, Array]:
        observations, masks = self._games.encode(views)
        keys = [hash(one.tobytes()) for one in observations]
        new = {key: row for row, key in enumerate(keys) if key not in self._judged}
        rows = np.fromiter(new.values(), np.int64)
        for first in range(0, len(rows), _AT_ONCE):
            some = rows[first : first + _AT_ONCE]
            inputs = torch.as_tensor(observations[some], device=self._model.device)
            scores, values = (one.numpy(force=True) for one in self._model.outputs(inputs)[:2])
            actions = np.where(masks[some], scores, -np.inf).argmax(axis=1)
            answers = zip(actions.tolist(), values[:, 0].tolist(), strict=True)
            self._judged.update(zip((keys[row] for row in some), answers, strict=True))
        actions, values = map(np.array, zip(*(self._judged[key] for key in keys), strict=True))
        return actions, values

    def loss(self, size: int) -> Tensor:
        """What the policy gives up among the tried moves, in a sample of the kept positions."""
        drawn = (torch.as_tensor(one, device=self._model.device) for one in self.kept.draw(size))
        observations, tried, gains = drawn
        scores = self._model.outputs(observations)[0].gather(1, tried.clamp(min=0))
        logs = scores.masked_fill(tried < 0, -1e9).log_softmax(1)
        return (logs.exp() * (_TEMPERATURE * logs - gains)).sum(1).mean()
