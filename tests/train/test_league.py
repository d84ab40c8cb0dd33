"""The league seats its opponents fairly, and each of the learner's seats gets its own credit."""

import numpy as np
import pytest
import torch
from gymnasium import spaces
from stable_baselines3.common.buffers import RolloutBuffer

import rummy_agents
from playing import some_legal
from rummy_env import NUM_ACTIONS, Rules
from rummy_env.agent import Adapter
from rummy_env.sim.stepper import CALLER
from rummy_train import SelfPlayGames, TrainConfig
from rummy_train.learn.choices import LegalChoices
from rummy_train.learn.rollout import Decisions, Rollout, no_trials


def short_rules(players, **options):
    return Rules(players=players, target=30, max_turns=4 * players, rummy_call=True, **options)


def play_on(games, count):
    questions = games.ask(games.size)
    actions = np.array(some_legal(questions.masks, count), np.int64)
    return questions, actions, *games.play(actions)


def test_shares_hold_however_long_the_matches_last():
    games = SelfPlayGames(short_rules(3), 21, {"greedy": 1, "self": 4, "random": 1})
    stepper = games.tables[0].stepper
    first_seeds = stepper.games.records["seed"].copy()
    for count in range(200):
        play_on(games, count)
    numbers, seats = np.unique(stepper.seating, return_counts=True)
    assert dict(zip(numbers, seats, strict=True)) == {CALLER: 21 + 28, 0: 7, 2: 7}
    assert (stepper.games.records["seed"] != first_seeds).any()


def test_the_learner_is_its_own_partner_and_plays_every_side():
    seating = (
        SelfPlayGames(short_rules(4, partners=True), 2, {"greedy": 1}).tables[0].stepper.seating
    )
    assert seating.tolist() == [[CALLER, 0] * 2, [0, CALLER] * 2]


def roll_out(games, steps, rollouts, discounts):
    """The advantage that each move of one game is given, by step; and each seat's trajectories."""
    values = np.random.default_rng(0).random(steps * rollouts, np.float32)
    rollout, advantages, running, finished = Rollout(1), [], {}, []
    for step in range(steps * rollouts):
        questions, actions, payouts, dones = play_on(games, step)
        label = np.full(len(actions), step)  # travels with the move, in place of its probability
        rollout.add(
            Decisions(*questions, actions, label, values[label], *no_trials(len(label))),
            payouts,
            dones,
        )
        for seat in questions.seats:
            running.setdefault(seat, []).append([step, values[step], 0.0])
        for paid, moves in running.items():
            moves[-1][2] += payouts[0, paid]
        if dones[0]:
            finished, running = [*finished, *running.values()], {}
        if (step + 1) % steps == 0:
            made, found = rollout.settle(**discounts)
            advantages += zip(made.log_probabilities, found, strict=True)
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


@pytest.mark.parametrize(
    ("learner", "rival", "result"), [("expert", "random", 1), ("random", "expert", -1)]
)
def test_a_match_s_rewards_add_up_to_its_result(learner, rival, result):
    games, teacher = (
        SelfPlayGames(Rules(target=400), 2, {rival: 1}, reward="win"),
        Adapter.of(rummy_agents.load(learner)),
    )
    seeds = games.tables[0].stepper.games.records["seed"]
    first_seeds, paid, episodes = seeds.copy(), np.zeros(2), 0
    while (running := seeds == first_seeds).any():
        games.ask(2)
        payouts, dones = games.play(games.consult(teacher))
        paid += (
            payouts.diagonal() * running
        )  # the learner has seat 0 in one game, and 1 in the other
        episodes += dones[0] & running[0]
    assert episodes > 1 and paid == pytest.approx(
        [2 * result] * 2, abs=1e-5
    )  # `win`, and as much again


def test_mixed_tables_pay_every_seat_and_share_one_shape():
    games, paid = (
        SelfPlayGames([short_rules(2), short_rules(3, jokers=2)], 4, any_players=True),
        np.zeros((4, 8)),
    )
    for count in range(100):
        questions, _, payouts, _ = play_on(games, count)
        np.testing.assert_allclose(payouts.sum(1), 0, atol=1e-6)
        paid += abs(payouts)
    assert np.count_nonzero(paid, axis=1).tolist() == [2, 2, 3, 3]
    assert questions.masks.shape == (4, 885) and not questions.masks[:2, NUM_ACTIONS:].any()


def test_drawn_rules_all_get_a_table():
    ranges = {"players": {"low": 2, "high": 6}, "partners": [True, False], "target": [100, 200]}
    config = TrainConfig(rules="pagat", rule_ranges=ranges)
    assert len(set(config.all_rules[1:])) == 14  # partners only with four or six
    assert {(one.players, one.jokers) for one in config.all_rules} == {
        (2, 2),
        (3, 2),
        (4, 2),
        (5, 4),
        (6, 4),
    }
    games, met = SelfPlayGames(config.all_rules, 16, any_players=True), set()
    for _ in config.all_rules:
        assert len(games.change_table()) == 2
        met |= {table.stepper.task.rules for table in games.tables}
    assert met == set(config.all_rules)


def test_shaping_pays_the_mover_alone():
    def fewer_cards(before, actions, after):
        assert np.array_equal(before.seat, after.seat) and len(actions) == len(after)
        return before.hand.sum(axis=1) - after.hand.sum(axis=1)

    plain, shaped = (SelfPlayGames(size=2, shaping=one) for one in (None, fewer_cards))
    for count, extra in ((0, -1), (0, None)):
        difference = play_on(shaped, count)[2] - play_on(plain, count)[2]
        assert difference[:, 0].all() and not difference[:, 1:].any()
        assert extra is None or difference[:, 0].tolist() == [extra] * 2


@pytest.mark.parametrize("episode", ["match", "deal"])
def test_shaping_sees_a_deal_s_last_view_and_leaves_the_game_alone(episode):
    outs = []

    def fewer_cards(before, actions, after):
        for old, action, new in zip(before, actions, after, strict=True):
            assert new.history[len(old.history)].move == action
            assert (new.phase == "over") == (new.deals > old.deals)
            if new.phase == "over" and not new.hand:
                outs.append(len(old.hand))
                assert new.melds and new.totals != old.totals
        return 0.01 * (before.hand - after.hand).sum(axis=1)

    settings = {"size": 4, "episode": episode, "win_weight": 0}
    plain, shaped = (SelfPlayGames(shaping=one, **settings) for one in (None, fewer_cards))
    teacher = Adapter.of(rummy_agents.load("greedy"))
    for _ in range(150):
        asked, count = shaped.ask(4), len(outs)
        assert np.array_equal(asked.observations, plain.ask(4).observations)
        actions = shaped.consult(teacher)
        extra = shaped.play(actions)[0] - plain.play(actions)[0]
        for cards in outs[count:]:
            assert np.isclose(extra, 0.01 * cards, atol=1e-6).any()
    assert len(outs) > 4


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
