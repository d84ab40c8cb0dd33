"""The league seats its opponents fairly, and each of the learner's seats gets its own credit."""

import numpy as np
import pytest
import torch
from gymnasium import spaces
from stable_baselines3.common.buffers import RolloutBuffer

from playing import some_legal
from rummy_env import NUM_ACTIONS, Rules
from rummy_env.versus import LEARNER
from rummy_train import TrainConfig
from rummy_train.league import League, load_agents
from rummy_train.match_play import MatchPlayEnv
from rummy_train.ppo import LegalChoices
from rummy_train.seat_buffer import SeatBuffer

DISCOUNTS = {"gamma": 0.9, "gae_lambda": 0.8}


def league_env(players, games, opponents):
    rules = Rules(players=players, target=30, max_turns=4 * players, rummy_call=True)
    settings = {"env": {"games": games}, "ppo": {"minibatch": 2}}
    config = TrainConfig(rules=rules, opponents=opponents, **settings)
    fixed = load_agents("opponents", [name for name in opponents if name != "self"], config)
    return MatchPlayEnv(League(config, fixed, seed=0).games[0], weight=1, seed=0)


def test_shares_hold_however_long_the_matches_last():
    env = league_env(3, 20, {"greedy": 1, "self": 2, "random": 1})
    env.reset()
    first_seeds = env.versus.tables.games["seed"].copy()
    for count in range(200):
        env.step(np.array(some_legal(env.action_masks(), count)))
        numbers, seats = np.unique(env.versus.tables.seating, return_counts=True)
        assert dict(zip(numbers, seats, strict=True)) == {LEARNER: 20 + 20, 0: 10, 2: 10}
    assert (env.versus.tables.games["seed"] != first_seeds).any()


@pytest.mark.parametrize("players", [2, 3, 8])
def test_each_seat_s_advantages_are_those_of_its_own_trajectory(players):
    env, steps = league_env(players, 1, {"self": 3, "greedy": 1 if players > 2 else 0}), 300
    observations, started = env.reset(), np.ones(1)
    buffer = SeatBuffer(steps, env.observation_space, env.action_space, env=env, **DISCOUNTS)
    values = torch.rand(steps + 1, 1, generator=torch.Generator().manual_seed(0))
    running, finished = {}, []  # each seat's [step, reward] pairs in a deal
    for step in range(steps):
        seat, masks = int(env.seats()[0]), env.action_masks()
        assert np.array_equal(
            observations[0], env.versus.game(0).view(seat).observation("meld_aware")
        )
        actions = np.array(some_legal(masks, step))
        following, rewards, dones, _ = env.step(actions)
        buffer.add(
            observations, actions, rewards, started, values[step], values[step], action_masks=masks
        )
        running.setdefault(seat, []).append([step, 0.0])
        for paid, moves in running.items():
            moves[-1][1] += env.payouts[0, paid]
        if dones[0]:
            finished += running.values()
            running = {}
        observations, started = following, dones
    buffer.compute_returns_and_advantage(values[-1], started)

    assert len(finished) > 2 * players and np.isfinite(buffer.advantages).all()
    for moves in finished:
        own, rewards = map(list, zip(*moves, strict=True))
        stock = RolloutBuffer(len(own), spaces.Discrete(1), spaces.Discrete(1), **DISCOUNTS)
        stock.values[:], stock.rewards[:, 0] = values[own].numpy(), rewards
        stock.compute_returns_and_advantage(torch.zeros(1), np.ones(1))
        np.testing.assert_allclose(buffer.advantages[own], stock.advantages, atol=1e-5)
    for seat, moves in running.items():
        assert (buffer.advantages[moves[-1][0], 0] == 0) == (seat != env.seats()[0])


def test_legal_choices_are_a_masked_categorical():
    torch.manual_seed(0)
    scores, masks = 2 * torch.randn(4, NUM_ACTIONS) + 500, torch.rand(4, NUM_ACTIONS) < 0.02
    masks[0], masks[1, 0], masks[2, -1] = torch.arange(NUM_ACTIONS) == 0, True, True
    ours = LegalChoices(scores, masks)
    stock = torch.distributions.Categorical(logits=scores.masked_fill(~masks, -1e8))
    actions = ours.choose(deterministic=False)
    assert torch.equal(ours.choose(deterministic=True), stock.probs.argmax(1))
    torch.testing.assert_close(ours.entropy(), stock.entropy(), atol=1e-3, rtol=0)
    torch.testing.assert_close(
        ours.log_probability(actions), stock.log_prob(actions), atol=1e-3, rtol=0
    )
    drawn = LegalChoices(scores.repeat(2000, 1), masks.repeat(2000, 1)).choose(False)
    shares = torch.nn.functional.one_hot(drawn, NUM_ACTIONS).reshape(2000, 4, -1).float().mean(0)
    assert not shares[~masks].any() and (shares - stock.probs).abs().max() < 0.04
