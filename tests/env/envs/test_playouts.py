"""Batches that start from games and views, and playing them out."""

import gymnasium
import numpy as np
import pytest

import rummy_agents
import rummy_env
from playing import VARIED_RULES, played
from rummy_env import Batch, Game, IllegalMove, InputError, Rules, read_records

GREEDY = rummy_agents.load("greedy")


def finish_deal(game):
    deals = len(game.deal_scores)
    while len(game.deal_scores) == deals:
        game.play(GREEDY.choose(game.view(game.to_move)))
    return game.deal_scores[-1]


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_playing_out_copies_gives_what_the_games_would(rules):
    games = [played(rules, seed, moves=seed * 5, style="random") for seed in range(6)]
    before = [game.position() for game in games]
    batch = Batch.from_games(games)
    assert [view.history for view in batch.views()] == [g.view(0).history for g in games]
    points = batch.play_out(GREEDY)
    assert [game.position() for game in games] == before
    assert points.tolist() == list(map(finish_deal, games))
    batch.step(batch.observe().action_mask.argmax(axis=1))


def test_each_row_is_a_re_deal_of_its_view():
    views = [played(Rules(), seed, moves=9).view(seed % 2) for seed in range(3)]
    batch = Batch.from_views(views, samples=5, seed=2)
    games = [batch.game(row) for row in range(15)]
    for row, game in enumerate(games):
        view = views[row // 5]
        assert (game.view(view.seat), game.view(0).history) == (view, view.history)
    assert len({str(game.position()) for game in games}) == 15
    assert np.array_equal(Batch.from_views(views, 5, seed=2).state(), batch.state())
    assert not {game.seed for game in games} & {Batch.from_views(views, 5, 3).game(0).seed}
    twice = Batch.from_views([views[0]] * 2, 4, seed=[7, 7]).state()
    assert np.array_equal(twice[:4], twice[4:])


def test_a_first_move_that_ends_the_deal_and_the_match_counts(tmp_path):
    position = {"hands": ["QC QD QH", "2S 3D"], "phase": "play", "totals": [490, 0]}
    batch = Batch.from_games([Game.from_position(position)] * 2, record=tmp_path / "a.jsonl")
    with pytest.raises(IllegalMove, match="game 1: you have already drawn"):
        batch.play_out(GREEDY, first=["meld QC QD QH", "draw"])
    assert batch.play_out(GREEDY, first=["meld QC QD QH", "discard QC"])[0].tolist() == [30, -5]
    record = next(read_records(tmp_path / "a.jsonl"))
    assert (record.position["hands"][0], record.game().winner) == ("QC QD QH", 0)
    assert batch.game(0).totals == [0, 0]


def test_chunks_change_nothing():
    view = Game(seed=1).view(0)
    whole = Batch.from_views(view, 700, seed=[4]).play_out(rummy_agents.load("random"))
    assert np.array_equal(
        whole[:9], Batch.from_views(view, 9, [4]).play_out(rummy_agents.load("random"))
    )


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (lambda: Batch.from_games([]), "at least one game"),
        (lambda: Batch.from_games([Game(), Game("family")]), "the same rules"),
        (lambda: Batch.from_games([played(Rules(target=1), 0)]), "is over"),
        (lambda: Batch.from_views([Game()]), "at least one view"),
        (lambda: Batch.from_views([Game().view(0)] * 2, samples=10**6), "to 500,000"),
        (lambda: Batch.from_views([Game().view(0)]).play_out("greedy"), "is no agent"),
    ],
)
def test_bad_starts_are_refused(start, message):
    with pytest.raises(InputError, match=message):
        start()


def test_true_states_and_spaces():
    rules = Rules(players=3, decks=2)
    batch, aec = Batch(rules, 2, seed=[8, 9]), rummy_env.env(rules)
    envs = gymnasium.make_vec("Rummy500-v1", 2, rules=rules)
    env = gymnasium.make("Rummy500-v1", rules=rules).unwrapped
    step = batch.reset()
    for one in (aec, envs, env):
        one.reset(seed=8)
    state = batch.state()
    assert batch.state_space.contains(state[0]) and envs.state_space.contains(envs.state())
    assert batch.observation_space.contains(step.observation[0]) and batch.action_space.n == 416
    assert np.array_equal(envs.state(), state)
    assert np.array_equal(aec.state(), state[0]) and np.array_equal(env.state(), state[0])
    depths = state[0, -104:].reshape(2, 52)
    stock = aec.game.position()["stock"].split()
    for card in aec.game.view(0).unseen:
        found = [depth for depth, one in enumerate(stock, start=1) if one == card]
        assert depths[:, int(card)].tolist() == [*found, 0, 0][:2]
