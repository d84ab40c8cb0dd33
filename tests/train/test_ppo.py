"""Each move gets the credit of its own seat, and the policy follows it."""

import numpy as np
import pytest
import torch
from gymnasium import spaces
from stable_baselines3.common.buffers import RolloutBuffer

import rummy_agents
from playing import some_legal
from rummy_agents.arena import head_to_head
from rummy_agents.search import plausible_moves
from rummy_env import NUM_ACTIONS, Rules
from rummy_env.sim import sample_actions, sample_seeds
from rummy_train import PPO, SelfPlayGames, SelfPlayPPO, TrainConfig
from rummy_train.config import PpoSettings
from rummy_train.games.opponents import ModuleAgent
from rummy_train.learn.choices import LegalChoices
from rummy_train.learn.replay import Replay
from rummy_train.learn.rollout import Rollout
from rummy_train.networks import CardNetwork


def short_rules(players, **options):
    return Rules(players=players, target=30, max_turns=4 * players, rummy_call=True, **options)


def play_on(games, count):
    questions = games.ask(games.size)
    actions = np.array(some_legal(questions.masks, count), np.int64)
    return questions, actions, *games.play(actions)


def roll_out(games, steps, rollouts, discounts):
    """The advantage that each move of one game is given, by step; and each seat's trajectories."""
    values = np.random.default_rng(0).random(2 * steps * rollouts, np.float32)
    advantages, running, finished, step = [], {}, [], 0
    rollout = Rollout(1, games.players, steps, 1, torch.device("cpu"))
    for _ in range(rollouts):
        rollout.begin()
        while rollout.room:
            questions, _, payouts, dones = play_on(games, step)
            label = np.full(len(questions.games), step)
            moves = questions._asdict() | {"label": label, "values": values[label]}
            moves = {name: torch.tensor(column) for name, column in moves.items()}
            paid = torch.tensor(payouts[:, : games.players])
            rollout.add(moves | {"moved": moves["label"] >= 0}, paid, torch.tensor(dones))
            for seat in questions.seats:
                running.setdefault(seat, []).append([step, values[step], 0.0])
            for seat, own in running.items():
                own[-1][2] += payouts[0, seat]
            if dones[0]:
                finished, running = [*finished, *running.values()], {}
            step += 1
        rollout.estimate_advantages(**discounts)
        made = (rollout.moves[name][rollout.settled].tolist() for name in ("label", "advantages"))
        advantages += zip(*made, strict=True)
    assert len(dict(advantages)) == len(advantages), "a move was learnt from twice"
    return dict(advantages), finished


def stock_advantages(values, rewards, discounts):
    stock = RolloutBuffer(len(values), spaces.Discrete(1), spaces.Discrete(1), **discounts)
    stock.values[:, 0], stock.rewards[:, 0] = values, rewards
    stock.compute_returns_and_advantage(torch.zeros(1), np.ones(1))
    return stock.advantages[:, 0]


@pytest.mark.parametrize(
    ("players", "steps", "rollouts", "gae_lambda"),
    # With a lambda of 0 it matters not where a rollout ends.
    [(2, 300, 1, 0.8), (3, 300, 1, 0.8), (8, 600, 1, 0.8), (2, 7, 60, 0), (4, 1, 400, 0)],
)
def test_every_move_gets_the_advantage_of_its_seat_s_own_trajectory(
    players, steps, rollouts, gae_lambda
):
    games = SelfPlayGames(short_rules(players), 1, {"self": 3, "greedy": int(players > 2)})
    discounts = {"gamma": 0.9, "gae_lambda": gae_lambda}
    advantages, finished = roll_out(games, steps, rollouts, discounts)
    assert len(finished) > 2 * players
    for moves in finished:
        made, values, rewards = zip(*moves, strict=True)
        expected = stock_advantages(values, rewards, discounts)
        np.testing.assert_allclose([advantages[step] for step in made], expected, atol=1e-5)


def sampled(scores, masks, temperature):
    actions = np.empty(len(scores), np.int64)
    keys = sample_seeds(0, 1, len(scores))[0]
    sample_actions(scores.numpy(), masks.numpy().view(np.int8), temperature, keys, actions)
    return torch.from_numpy(actions)


def test_legal_choices_are_a_masked_categorical():
    torch.manual_seed(0)
    scores, masks = 2 * torch.randn(4, NUM_ACTIONS) + 500, torch.rand(4, NUM_ACTIONS) < 0.02
    masks[0], masks[1, 0], masks[2, -1] = torch.arange(NUM_ACTIONS) == 0, True, True
    ours = LegalChoices(scores, masks)
    stock = torch.distributions.Categorical(logits=scores.masked_fill(~masks, -1e8))
    actions = sampled(scores, masks, 1.0)
    assert torch.equal(sampled(scores, masks, 0.0), stock.probs.argmax(1))
    torch.testing.assert_close(ours.probabilities(), stock.probs, atol=1e-4, rtol=0)
    torch.testing.assert_close(ours.entropy(), stock.entropy(), atol=1e-3, rtol=0)
    torch.testing.assert_close(
        ours.log_probability(actions), stock.log_prob(actions), atol=1e-3, rtol=0
    )
    drawn = sampled(scores.repeat(2000, 1), masks.repeat(2000, 1), 1.0)
    shares = torch.nn.functional.one_hot(drawn, NUM_ACTIONS).reshape(2000, 4, -1).float().mean(0)
    assert not shares[~masks].any() and (shares - stock.probs).abs().max() < 0.04


def test_plausible_moves_need_a_rival():
    chances = np.array([[0.97, 0.03, 0, 0, 0], [0.1, 0.2, 0.3, 0.4, 0], [0, 0.5, 0.01, 0, 0.49]])
    found = sorted(zip(*(one.tolist() for one in plausible_moves(chances, 0.05, 3)), strict=True))
    assert found == [(1, 1), (1, 2), (1, 3), (2, 1), (2, 4)]


def test_looking_ahead_alone_teaches_a_network_how_to_end_a_deal():
    class OnlyLooksAhead(PPO):
        def losses(self, batch, outputs):
            return {"loss": 0 * outputs[1][:, 0]}

    torch.manual_seed(0)
    rules, network = Rules(ranks=6, hand_size=9, max_turns=12, max_deals=1), CardNetwork()
    games = SelfPlayGames(rules, 64, win_weight=0, episode="deal")
    settings = PpoSettings(rollout_steps=4, minibatch=64, look_ahead=1)
    ppo = OnlyLooksAhead(network, games, settings, "float32")

    def lead():
        agent, greedy = ModuleAgent(network, games.encoding), rummy_agents.load("greedy")
        return head_to_head(agent, greedy, rules, 0, 400).of_agent(0, "").points_per_deal

    before = lead()
    for _ in range(10):
        ppo.collect()
        ppo.update(0.1)
    assert lead() > before + 20


def test_a_stock_that_is_refilled_has_no_ending_to_look_into():
    games = SelfPlayGames(Rules(ranks=6, hand_size=8, refill_stock=True), 16)
    ppo = PPO(CardNetwork(), games, PpoSettings(rollout_steps=8, minibatch=64, look_ahead=1))
    ppo.collect()
    assert "look_ahead_loss" not in ppo.update(0)


def test_a_learner_made_by_hand_has_the_default_config_s_settings():
    config, network = TrainConfig(), CardNetwork()
    ppo = SelfPlayPPO(network, SelfPlayGames(size=2))
    assert (ppo.learning_rate, ppo.gae_lambda) == (config.ppo.learning_rate, config.ppo.gae_lambda)
    assert network.card_scores.in_features == config.network.width


def test_learning_afresh_forgets_the_moves_of_the_games_that_sb3_resets():
    games = SelfPlayGames(size=4)
    ppo = SelfPlayPPO(CardNetwork(), games, n_steps=4, batch_size=16, seed=0).learn(16)
    # Each game's last move is still open, so a second rollout settles fewer than it makes.
    assert ppo.learn(16)._ppo.rollout.settled.sum() <= 16 - 4
    assert ppo.learn(16, reset_num_timesteps=False)._ppo.rollout.settled.sum() > 16 - 4


def test_a_replay_keeps_whole_samples_and_forgets_the_oldest():
    torch.manual_seed(0)
    replay = Replay(most=10)
    for numbers in np.arange(24).reshape(-1, 4):
        replay.add(numbers, -numbers)
    numbers, negatives = replay.draw(201)
    assert len(replay) == 12 and len(numbers) == 201 and (numbers == -negatives).all()
    assert set(numbers) == set(range(12, 24))
