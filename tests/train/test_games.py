"""The training games seat their opponents fairly, and pay each seat what it earned."""

import numpy as np
import pytest

import rummy_agents
from playing import some_legal
from rummy_env import NUM_ACTIONS, IllegalMove, Rules
from rummy_env.agent import Adapter
from rummy_env.sim import CALLER, Task
from rummy_train import SelfPlayGames, TrainConfig


def short_rules(players, **options):
    return Rules(players=players, target=30, max_turns=4 * players, rummy_call=True, **options)


def play_on(games, count):
    questions = games.ask(games.size)
    actions = np.array(some_legal(questions.masks, count), np.int64)
    return questions, actions, *games.play(actions)


def test_shares_hold_however_long_the_matches_last():
    games = SelfPlayGames(short_rules(3), 21, {"greedy": 1, "self": 4, "random": 1})
    stepper = games.stepper
    first_seeds = stepper.games.records["seed"].copy()
    for count in range(200):
        play_on(games, count)
    numbers, seats = np.unique(stepper.seating, return_counts=True)
    assert dict(zip(numbers, seats, strict=True)) == {CALLER: 21 + 28, 0: 7, 1: 7}
    assert (stepper.games.records["seed"] != first_seeds).any()


def test_the_learner_is_its_own_partner_and_plays_every_side():
    seating = SelfPlayGames(short_rules(4, partners=True), 2, {"greedy": 1}).stepper.seating
    assert seating.tolist() == [[CALLER, 0] * 2, [0, CALLER] * 2]


@pytest.mark.parametrize(
    ("learner", "rival", "result"), [("expert", "random", 1), ("random", "expert", -1)]
)
def test_a_match_s_rewards_add_up_to_its_result(learner, rival, result):
    games, teacher = (
        SelfPlayGames(Rules(target=400), 2, {rival: 1}, reward="win"),
        Adapter.of(rummy_agents.load(learner)),
    )
    seeds = games.stepper.games.records["seed"]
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
    tables = SelfPlayGames(config.all_rules, 16, any_players=True).stepper.games.seen["rules"]
    met = set(tables[["players", "sides", "target"]].tolist())
    assert met == {(one.players, one.sides, one.target) for one in config.all_rules}


@pytest.mark.parametrize("size", [4, 11, 19])
def test_matches_reach_their_end_though_their_rules_take_turns(size):
    all_rules = [Rules(target=60 + number, max_turns=4, max_deals=3) for number in range(11)]
    games, ended = SelfPlayGames(all_rules, size), set()
    for count in range(600):
        targets = games.stepper.games.seen["rules"]["target"]
        before, swapped = targets.copy(), games.change_table()
        assert set(np.flatnonzero(targets != before)) <= set(swapped)
        questions, *_ = play_on(games, count)
        assert len(set(questions.games)) == len(questions.games)
        ended |= {targets[game] for game, info in enumerate(games.infos()) if "is_success" in info}
    assert ended == {rules.target for rules in all_rules}


def test_forced_moves_are_never_asked_about():
    games = SelfPlayGames(Rules(free_top_card=False, target=50, max_turns=6), 8, {"greedy": 1})
    asked = [play_on(games, count)[0].masks.sum(axis=1) for count in range(200)]
    assert np.concatenate(asked).min() > 1


def test_an_illegal_move_of_the_learner_s_moves_no_game():
    games = SelfPlayGames(size=2)
    before = games.ask(2)
    with pytest.raises(IllegalMove, match="game 1"):
        games.play(np.array([0, 400]))
    assert all(map(np.array_equal, games.ask(2), before))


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


def test_trials_meet_the_opponent_of_their_game():
    games = SelfPlayGames("classic", 8, {"greedy": 1})
    judge, judged = rummy_agents.load("level1").network_for(Rules()).judge, []
    questions = games.ask(8)
    first = np.flatnonzero(questions.seats == questions.seats[0])
    games.try_moves(
        first, np.zeros(len(first), np.int64), lambda views: judged.append(views) or judge(views)
    )
    assert {seat for views in judged for seat in views.seat} == {questions.seats[0]}


def test_training_deals_end_only_as_the_rules_say():
    games = SelfPlayGames("classic:take_back=true", 4)
    for _ in range(100):  # each seat takes the top card and discards
        masks = games.ask(4).masks
        last_legal = masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
        _, dones = games.play(np.where(masks[:, 1], 1, last_legal))
        assert not dones.any()


@pytest.mark.parametrize(("learner", "rival"), [("expert", "random"), ("random", "expert")])
def test_episodes_report_the_learner_s_own_return_moves_and_result(learner, rival):
    games = SelfPlayGames(Rules(players=3, target=400), 3, {rival: 1}, win_weight=0, reward="win")
    teacher, moves, found = Adapter.of(rummy_agents.load(learner)), np.zeros(3, int), {}
    while len(found) < 3:
        moves[games.ask(3).games] += 1
        games.play(games.consult(teacher))
        for game, info in enumerate(games.infos()):
            if info and game not in found:
                found[game] = info["episode"]["r"], info["is_success"]
                assert info["episode"]["l"] == moves[game]
    assert set(found.values()) == {(1, True) if learner == "expert" else (-0.5, False)}


def test_a_task_stands_for_rules_and_their_settings():
    task = Task("family", episode="deal", reward="points")
    games = SelfPlayGames(task, 2, win_weight=0, observation="history")
    assert (games.task.reward, games.task.observation) == ("points", "history")
    assert SelfPlayGames("family", 2).task.reward == "dense"
