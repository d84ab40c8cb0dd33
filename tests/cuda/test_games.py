"""The GPU's variant of the games, run on the CPU, against the usual one."""

import copy
import gc
import sys
from functools import partial

import numpy as np
import pytest
import torch

import rummy_agents
import stand_in_gpu
from devices import TABLES, assert_same, play_side_by_side, random_actions
from paths import ROOT
from rummy_env import OBSERVATIONS, Batch, Game, IllegalMove, InputError, Rules
from rummy_env.engine import kernels
from rummy_env.sim import Stepper, Task, on_device
from rummy_train import SelfPlayGames, TrainConfig, learners
from rummy_train.games.checking import check_games

CPU = torch.device("cpu")


@pytest.mark.parametrize("observation", OBSERVATIONS)
@pytest.mark.parametrize("rules", TABLES)
def test_batches_agree(stand_in, rules, observation):
    short = Rules.load(rules).changed(max_deals=2)
    assert play_side_by_side(short, "cpu", 32, 500, observation=observation, reward="dense")


@pytest.mark.parametrize("reward", ["win", "points"])
def test_batches_of_deals_in_floats_agree(stand_in, reward):
    settings = {"episode": "deal", "observation": "history", "dtype": "float32"}
    assert play_side_by_side("classic", "cpu", 16, 300, reward=reward, **settings)


def test_the_longest_deals_fit_their_room(stand_in):
    """Each seat takes the top card, discards, and passes at every call."""
    rules = Rules(players=8, decks=2, take_back=True, rummy_call=True, max_turns=300)
    usual, tried = (Batch(rules, 4, 0, device=one, observation="history") for one in (None, "cpu"))
    step, _ = usual.reset(), tried.reset()
    for _ in range(1500):
        masks = step.action_mask
        last = masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
        step = usual.step(actions := np.where(masks[:, 1], 1, last))
        assert_same(tried.step(actions), step)
    assert usual.views().deals.all()
    assert [view.history for view in tried.views()] == [view.history for view in usual.views()]


def test_games_cross_to_the_host_and_back(stand_in):
    views = [Game(seed=seed).view(0) for seed in range(3)]
    usual, tried = (
        Batch.from_views(views, 2, device=one, observation="history") for one in (None, "cpu")
    )
    generator, greedy = np.random.default_rng(0), rummy_agents.load("greedy")
    kept = tried.views()
    for _ in range(3):
        assert_same([tried.play_out(greedy)], [usual.play_out(greedy)])
        assert_same(tried.observe(), step := usual.observe())
        tried, actions = copy.deepcopy(tried), random_actions(step.action_mask, generator)
        assert_same(tried.step(actions, out=tried.observe()), usual.step(actions))
    assert list(kept) == [view for view in views for _ in range(2)]
    assert_same(tried.reset(), usual.reset())


@pytest.mark.parametrize("illegal", [-1, 400, 2**40, -(2**40)])
def test_an_illegal_action_spoils_nothing_and_is_reported(stand_in, illegal):
    batch = Batch(size=3, seed=0, device="cpu")
    first = batch.reset()
    step = batch.step(torch.tensor([0, illegal, 0]))
    assert (step.observation != first.observation).any(1).tolist() == [True, False, True]
    with pytest.raises(IllegalMove, match=r"^game 1: action -?\d+ was not legal"):
        for _ in range(15):
            step = batch.step(step.action_mask.argmax(1))
    batch.step(batch.observe().action_mask.argmax(1))


def test_an_illegal_action_in_the_last_step_is_not_silent(stand_in):
    for ending in (Batch.views, Batch.reset, Batch.observe, None):
        batch = Batch(size=1, seed=0, device="cpu")
        batch.reset(), batch.step([103])
        if ending:
            with pytest.raises(IllegalMove):
                ending(batch)
    with pytest.warns(UserWarning, match="action 103 was not legal"):
        del batch
        gc.collect()


def on_either_path(build, monkeypatch):
    """For `check_games`, which builds the CPU's games first."""
    paths = iter([False, True])

    def built(size, device):
        if next(paths):
            stand_in_gpu.install(monkeypatch.setattr)
        return build(size=size, device=CPU)

    return built


def test_training_games_agree_with_every_kind_of_opponent(monkeypatch):
    names = ["self", "random", "greedy", "expert", "champion", "level1:temperature=1"]
    others = [f"{ROOT}/agents/examples/compiled_bot.py:Quick", lambda view: view.legal_moves()[-1]]
    build = partial(
        SelfPlayGames,
        [
            Rules.load(rules).changed(target=100)
            for rules in ("classic", "pagat:partners=true,players=4")
        ],
        opponents=dict.fromkeys(names + others, 1),
        any_players=True,
        shaping=lambda before, actions, after: after.hand.sum(axis=1) + len(after[0].history),
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rummy_train.games.checking._GAMES", 32)
        check_games(on_either_path(build, monkeypatch), CPU)


def fails_to_compile(*_):
    raise RuntimeError("nvvm: no such GPU\nand pages more")


def miscounts(kernel, device, games, *arguments):
    stand_in_gpu.launch(kernel, device, games, *arguments)
    if kernel is kernels.add_features:
        arguments[1][-1, 0] += 1


@pytest.mark.parametrize(
    ("launch", "reason"),
    [(fails_to_compile, "nvvm: no such GPU$"), (miscounts, "the GPU's observations differ")],
)
def test_games_stay_on_the_cpu_if_the_gpu_fails(monkeypatch, launch, reason):
    builder, real = learners.Builder(TrainConfig(env={"games": 64}), False), learners.check_games

    def check(build, device):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(stand_in_gpu.install, "__defaults__", (launch,))
            real(on_either_path(build, patch), device)

    monkeypatch.setattr(learners, "check_games", check)
    with pytest.warns(UserWarning, match=f"^the games stay on the CPU: {reason}") as warned:
        builder.try_games_on(torch.device("cuda"), [rummy_agents.load("greedy")])
    assert len(warned) == 1 and builder.games({"self": 1}, None, 0).device == CPU


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "rummy_env.sim.gpu", None)
    with pytest.raises(InputError, match=r"rummy500\[cuda\]"):
        on_device(Stepper(Task(), 1), torch.device("cuda"))
