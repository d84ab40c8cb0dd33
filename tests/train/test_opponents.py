"""Any kind of agent can be an opponent, and callbacks can change the opponents."""

import csv
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common.callbacks import BaseCallback, StopTrainingOnMaxEpisodes
from stable_baselines3.common.vec_env import VecMonitor
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import rummy_agents
from entries import write_entries
from playing import some_legal
from rummy_env import InputError, Rules
from rummy_env.agent import Adapter
from rummy_train import (
    RummyVecEnv,
    SelfPlayGames,
    TrainConfig,
    train,
)
from tiny_run import TINY

PROGRAM = "import json\nfor line in open(0): print(json.loads(line)['legal_moves'][0], flush=True)"


def test_any_kind_of_agent_can_be_an_opponent(tmp_path):
    write_entries(tmp_path, "stateful.py")
    (tmp_path / "tiny.toml").write_text(TINY)
    seats = set()

    def first(view):
        seats.add(view.seat)
        return view.legal_moves()[0]

    program = "exec:" + shlex.join([sys.executable, "-c", PROGRAM])
    opponents = dict.fromkeys([first, str(tmp_path / "stateful.py"), program], 1)
    config = TrainConfig.load(tmp_path / "tiny.toml", opponents=opponents, steps=256)
    assert train(config, tmp_path / "run", quiet=True).finished and seats == {0, 1}


def test_a_torch_module_can_be_an_opponent_and_a_teacher(tiny):
    class Last(torch.nn.Module):
        asked = 0

        def forward(self, observations):
            self.asked += len(observations)
            return torch.arange(416.0).expand(len(observations), -1), observations[:, :1]

    rival, teacher = Last(), Last()
    assert train(tiny, "run", quiet=True, opponents={rival: 1}, start_from=teacher).finished
    assert rival.asked > 500 and teacher.asked > 300
    with pytest.raises(InputError, match=r"opponents: Linear must turn \[batch, 818\].* raised"):
        train(tiny, "other", opponents={torch.nn.Linear(3, 3): 1})
    with pytest.raises(InputError, match="export_agent"):
        RummyVecEnv(rival)


@pytest.mark.parametrize(
    "name", ["random", "expert", "champion", "level1:temperature=1", "search:samples=2"]
)
def test_an_opponent_plays_in_training_as_it_does_elsewhere(name):
    """However it moves there: inside the step, as a module, or on the host."""
    agent = Adapter.of(rummy_agents.load(name, seed=3))

    class OnTheHost:
        _act_with_keys = staticmethod(agent.ask)

        def act(self, views):
            raise AssertionError("it is given the games' keys")

    played = []
    for rival in (agent, OnTheHost()):
        games = SelfPlayGames(["classic", "pagat"], 4, {rival: 1}, observation="standard")
        assert games.stays_on_device == (rival is agent and "search" not in name)
        first_deals = [[] for _ in range(4)]
        while any(deal[-1:] != ["ended"] for deal in first_deals):
            points = games.ask(4)
            _, dones = games.play(points.masks.argmax(axis=1))
            seen = dict(zip(points.games, map(bytes, points.observations), strict=True))
            for game, deal in enumerate(first_deals):
                if deal[-1:] != ["ended"]:
                    deal += [seen[game]] if game in seen else []
                    deal += ["ended"] * int(dones[game])
        played.append(first_deals)
    assert played[0] == played[1]


SHORT = Rules(target=30, max_turns=8, max_deals=2)


class Counting:
    asked = 0

    def choose(self, view):
        self.asked += 1
        return view.legal_moves()[0]


def play_on(games, steps):
    for count in range(steps):
        games.play(np.array(some_legal(games.ask(games.size).masks, count), np.int64))


class Watching(BaseCallback):
    """It changes the opponents once the first snapshot has been judged."""

    def __init__(self, rival):
        super().__init__()
        self.rival, self.episodes, self.win_rates = rival, [], []

    def _on_step(self):
        ended = [info for info in self.locals["infos"] if "episode" in info]
        assert len(ended) == self.locals["dones"].sum()
        self.episodes += [info["episode"] for info in ended]
        return True

    def _on_rollout_end(self):
        if self.model.win_rates:
            assert self.logger.name_to_value["win_rate/random"] == self.model.win_rates["random"]
            if not self.win_rates:
                assert not self.rival.asked
                self.training_env.env_method("set_opponents", self.rival)
            self.win_rates.append(self.model.win_rates["random"])


def test_a_run_s_callback_sees_episodes_and_win_rates_and_sets_opponents(tiny):
    watching = Watching(Counting())
    train(tiny, "run", quiet=True, callback=watching, rules=SHORT)
    model = watching.model
    assert watching.episodes and list(model.ep_info_buffer) == watching.episodes[-100:]
    assert model.ep_success_buffer and watching.rival.asked
    rows = csv.DictReader(Path("run/evaluations.csv").read_text().splitlines())
    judged = [float(row["win_rate"]) for row in rows if row["opponent"] == "random"]
    assert watching.win_rates[::2] == judged[:3]  # a snapshot after every second update
    board = EventAccumulator("run/tensorboard").Reload()
    assert board.Scalars("rollout/ep_rew_mean") and board.Scalars("rollout/success_rate")


def test_new_opponents_wait_for_the_next_episode_and_then_take_every_seat():
    old, new = Counting(), Counting()
    games = SelfPlayGames(SHORT, 8, {old: 1, "self": 1})
    games.set_opponents(new)
    play_on(games, 4)
    assert old.asked and not new.asked
    play_on(games, 60)
    old.asked = 0
    play_on(games, 10)
    assert new.asked and not old.asked
    assert {tuple(row) for row in games.stepper.seating} == {(-1, 1), (1, -1)}


def test_opponents_that_no_longer_play_are_let_go():
    games = SelfPlayGames(SHORT, 2, {"greedy": 1})
    for _ in range(20):
        games.set_opponents(["random", "expert"])
    assert len(games.stepper.agents) == 3
    with pytest.raises(InputError, match="unknown agent 'gredy'"):
        games.set_opponents("gredy")


def test_the_vec_env_sets_opponents_through_a_wrapper():
    rival, env = Counting(), VecMonitor(RummyVecEnv("random", SHORT, 2, seed=0))
    assert env.env_method("set_opponents", rival) == [None, None]
    env.reset()
    assert rival.asked
    with pytest.raises(InputError, match="leave out indices"):
        env.env_method("set_opponents", "greedy", indices=[0])


def test_stock_callbacks_that_read_the_training_env_work(tiny):
    evaluating = MaskableEvalCallback(
        RummyVecEnv("random", SHORT, 2, observation="standard"),
        n_eval_episodes=2,
        eval_freq=8,
        warn=False,
    )
    stopping = StopTrainingOnMaxEpisodes(2)
    with pytest.warns(UserWarning, match="not of the same type"):
        result = train(tiny, "run", quiet=True, callback=[evaluating, stopping], rules=SHORT)
    assert not result.finished and stopping.n_episodes >= 2 * 16
    assert EventAccumulator("run/tensorboard").Reload().Scalars("eval/mean_reward")
