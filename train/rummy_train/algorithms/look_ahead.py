"""Trying a few moves a round ahead, which takes most of the luck out of comparing them."""

import numpy as np
import torch
from torch import Tensor

from rummy_agents.search import plausible_moves
from rummy_env import Views
from rummy_env.compiled import Array
from rummy_train.games.self_play import SelfPlayGames
from rummy_train.learn.model import Model
from rummy_train.learn.rollout import Moves

_MOST_TRIED, _LEAST_PROBABILITY = 3, 0.1


def compare_moves(model: Model, games: SelfPlayGames, moves: Moves, chances: Tensor) -> Moves:
    """The actions `tried` at each decision, and the `gains` by which each beat their mean."""

    def judge(views: Views) -> tuple[Array, Array]:
        observations, masks = games.encode(views)
        outputs = model.outputs(torch.as_tensor(observations, device=model.device))
        scores, values = (output.numpy(force=True) for output in outputs[:2])
        return np.where(masks, scores, -np.inf).argmax(axis=1), values[:, 0]

    probabilities = (chances * moves["moved"][:, None]).numpy(force=True)
    rows, actions = plausible_moves(probabilities, _LEAST_PROBABILITY, _MOST_TRIED)
    values, weights = games.try_moves(rows, actions, judge), probabilities[rows, actions]
    means = np.bincount(rows, weights * values)[rows] / np.bincount(rows, weights)[rows]
    tried = np.zeros((len(probabilities), _MOST_TRIED), np.int64)
    gains = np.zeros(tried.shape, np.float32)  # spare places keep a gain of 0
    columns = np.arange(len(rows)) - np.searchsorted(rows, rows)
    tried[rows, columns], gains[rows, columns] = actions, values - means
    return {"tried": torch.from_numpy(tried), "gains": torch.from_numpy(gains)}
