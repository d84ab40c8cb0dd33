"""The league seats its opponents fairly, and each of the learner's seats gets its own credit."""

import numpy as np
import pytest
import torch
from gymnasium import spaces
from stable_baselines3.common.buffers import RolloutBuffer

from playing import some_legal
from rummy_env import NUM_ACTIONS, Rules
from rummy_env.stepper.stepper import CALLER
from rummy_train import TrainConfig
from rummy_train.league.league import League, load_agents
from rummy_train.learn.match_play import MatchPlayEnv
from rummy_train.learn.mixed_env import MixedEnv
from rummy_train.learn.ppo import LegalChoices
from rummy_train.learn.seat_buffer import SeatBuffer


def league_env(players, games, opponents):
    rules = Rules(players=players, target=30, max_turns=4 * players, rummy_call=True)
    settings = {"env": {"games": games}, "ppo": {"minibatch": 2}}
    config = TrainConfig(rules=rules, opponents=opponents, **settings)
    fixed = load_agents("opponents", [name for name in opponents if name != "self"], config)
    return MatchPlayEnv(League(config, fixed, seed=0).games[0], weight=1, seed=0)


def test_shares_hold_however_long_the_matches_last():
    env = league_env(3, 20, {"greedy": 1, "self": 2, "random": 1})
    env.reset()
    first_seeds = env.versus.stepper.games.records["seed"].copy()
    for count in range(200):
        env.step(np.array(some_legal(env.action_masks(), count)))
        numbers, seats = np.unique(env.versus.stepper.seating, return_counts=True)
        assert dict(zip(numbers, seats, strict=True)) == {CALLER: 20 + 20, 0: 10, 2: 10}
    assert (env.versus.stepper.games.records["seed"] != first_seeds).any()


def roll_out(env, steps, rollouts, discounts):
    """The advantages that one game's moves are given, by step; and each seat's trajectories."""
    observations, started = env.reset(), np.ones(1)
    buffer = SeatBuffer(steps, env.observation_space, env.action_space, env=env, **discounts)
    values = torch.rand(steps * rollouts + 1, 1, generator=torch.Generator().manual_seed(0))
    advantages, running, finished = {}, {}, []
    for step in range(steps * rollouts):
        seat, masks = int(env.seats()[0]), env.action_masks()
        view = env.versus.stepper.game(0).view(seat)
        assert np.array_equal(observations[0], view.observation("meld_aware"))
        actions = np.array(some_legal(masks, step))
        following, rewards, dones, _ = env.step(actions)
        label = torch.tensor([step])  # travels with the move, in place of its log-probability
        buffer.add(observations, actions, rewards, started, values[step], label, action_masks=masks)
        running.setdefault(seat, []).append([step, values[step, 0].item(), 0.0])
        for paid, moves in running.items():
            moves[-1][2] += env.payouts[0, paid]
        if dones[0]:
            finished += running.values()
            running = {}
        observations, started = following, dones
        if buffer.full:
            buffer.compute_returns_and_advantage(values[step + 1], started)
            given = zip(buffer.log_probs[:, 0], buffer.advantages[:, 0], strict=True)
            advantages |= {int(at): advantage for at, advantage in given if advantage}
            buffer.reset()
    return advantages, finished


def stock_advantages(values, rewards, discounts):
    stock = RolloutBuffer(len(values), spaces.Discrete(1), spaces.Discrete(1), **discounts)
    stock.values[:, 0], stock.rewards[:, 0] = values, rewards
    stock.compute_returns_and_advantage(torch.zeros(1), np.ones(1))
    return stock.advantages[:, 0]


@pytest.mark.parametrize("players", [2, 3, 8])
def test_each_seat_s_advantages_are_those_of_its_own_trajectory(players):
    env = league_env(players, 1, {"self": 3, "greedy": 1 if players > 2 else 0})
    discounts = {"gamma": 0.9, "gae_lambda": 0.8}
    advantages, finished = roll_out(env, 300, 1, discounts)
    assert len(finished) > 2 * players
    for moves in finished:
        steps, values, rewards = zip(*moves, strict=True)
        expected = stock_advantages(values, rewards, discounts)
        np.testing.assert_allclose([advantages[step] for step in steps], expected, atol=1e-5)


@pytest.mark.parametrize("players", [2, 4])
def test_a_move_that_outlasts_its_rollout_is_judged_in_the_next(players):
    discounts = {"gamma": 0.9, "gae_lambda": 0}  # so that it matters not where a rollout ends
    advantages, finished = roll_out(league_env(players, 1, {"self": 1}), 7, 60, discounts)
    carried = 0
    for moves in finished:
        steps, values, rewards = zip(*moves, strict=True)
        expected = stock_advantages(values, rewards, discounts)
        for step, following, wanted in zip(steps, (*steps[1:], 0), expected, strict=True):
            if step in advantages:
                assert advantages[step] == pytest.approx(wanted, abs=1e-5)
                carried += following > (step // 7 + 1) * 7
    assert carried > 20


def test_mixed_tables_pay_every_seat():
    parts = [league_env(players, 2, {"self": 1}) for players in (2, 3)]
    env, paid = MixedEnv(parts), np.zeros((4, 8))
    env.reset()
    for count in range(100):
        movers = env.seats()
        rewards = env.step(np.array(some_legal(env.action_masks(), count)))[1]
        np.testing.assert_allclose(env.payouts[range(4), movers], rewards, atol=1e-6)
        np.testing.assert_allclose(env.payouts.sum(1), 0, atol=1e-6)
        paid += abs(env.payouts)
    assert np.count_nonzero(paid, axis=1).tolist() == [2, 2, 3, 3]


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
