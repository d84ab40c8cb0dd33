"""The same for rummy500. Choosing the random actions is always inside the time."""

import functools

import gymnasium
import numpy as np
from numba import njit
from peers import Workload

import rummy_agents
from rummy_agents.bots.greedy import greedy_move
from rummy_env import Batch, Rules, Views
from rummy_env.compiled import OVER, blank_games, count, lowest, pick, play, split, start_match
from rummy_env.sim.threads import run_in_threads


@functools.cache
def _sampler(width: int):
    """A uniform legal action for each mask of this width, read eight entries at a time."""
    words = width // 8

    @njit(nogil=True)
    def sample(masks, eights, key, first_row, actions):
        packed = np.empty(width // 64 + 1, np.int64)
        for row in range(len(masks)):
            packed[:] = 0
            for word in range(words):
                packed[word >> 3] |= eights[row, word] << (word & 7)
            for last in range(8 * words, width):
                packed[words >> 3] |= np.int64(masks[row, last]) << (8 * (last & 7) + (words & 7))
            legal = 0
            for bits in packed:
                legal += count(bits)
            skip, group = pick(split(key, first_row + row), legal), 0
            while skip >= count(packed[group]):
                skip -= count(packed[group])
                group += 1
            bits = packed[group]
            for _ in range(skip):
                bits &= bits - 1
            actions[row] = 64 * group + 8 * (lowest(bits) & 7) + (lowest(bits) >> 3)

    return sample


class RandomActions:
    def __init__(self, size: int, threads: int = 1) -> None:
        self._actions, self._threads, self._calls = np.empty(size, np.int64), threads, 0

    def __call__(self, masks: np.ndarray) -> np.ndarray:
        self._calls += 1
        eights = masks[:, : masks.shape[1] // 8 * 8].view(np.int64)
        run_in_threads(self._part, len(masks), self._threads, masks, eights)
        return self._actions

    def _part(self, part: slice, masks: np.ndarray, eights: np.ndarray) -> None:
        sample = _sampler(masks.shape[1])
        sample(masks[part], eights[part], self._calls << 32, part.start, self._actions[part])


def batch(
    size: int = 1024, rules: str = "classic", observation: str = "standard", threads: int = 1
) -> Workload:
    games = Batch(rules, size, seed=0, observation=observation, threads=threads)
    step, choose = games.reset(), RandomActions(size, threads)

    def play_on() -> int:
        nonlocal step
        step = games.step(choose(step.action_mask))
        return size

    for _ in range(200):  # until the games are at all stages of their deals
        play_on()
    return play_on


def floor(size: int = 1024) -> Workload:
    """Only allocating and writing the bytes that a step returns."""
    step = Batch(size=size).reset()

    def write() -> int:
        for array in step:
            np.empty_like(array).fill(1)
        return size

    return write


def vector_against_greedy(size: int = 1024) -> Workload:
    settings = {"dtype": "int8", "autoreset_mode": "SameStep", "on_illegal": "raise"}
    envs = gymnasium.make_vec("rummy_env:Rummy500-v1", size, opponents="greedy", **settings)
    info, choose = envs.reset(seed=0)[1], RandomActions(size)

    def play_on() -> int:
        nonlocal info
        info = envs.step(choose(info["action_mask"]))[4]
        return size

    for _ in range(200):
        play_on()
    return play_on


def play_outs(views: int = 16, samples: int = 64) -> Workload:
    """Re-dealing and playing out, through the public API."""
    greedy, games = rummy_agents.load("greedy"), Batch(size=views, seed=0)
    games.reset()
    openings = games.views()

    class Counting:
        moves = 0

        def act(self, views: Views) -> np.ndarray:
            self.moves += len(views)
            return greedy.act(views)

    Batch.from_views(openings, samples).play_out(counted := Counting())

    def play_on() -> int:
        Batch.from_views(openings, samples).play_out(greedy)
        return counted.moves

    return play_on


@njit
def _greedy_matches(games, matches):
    game, decisions = games[0], 0
    for _ in range(matches):
        start_match(game, split(game.seed, 0))
        while game.seen.phase != OVER:
            play(game, greedy_move(game.seen))
        decisions += game.moves
    return decisions


def greedy_against_greedy() -> Workload:
    games = blank_games(Rules(), 1)
    return lambda: _greedy_matches(games, 50)
