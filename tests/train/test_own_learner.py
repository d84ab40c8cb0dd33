"""A user's learner gets all that a run gives PPO. Deep Monte Carlo is the example."""

import csv
import json
import math
import runpy
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import rummy_agents
from paths import ROOT
from rummy_agents.arena import match
from rummy_env import InputError
from rummy_train import SelfPlayGames, SelfPlayPPO, TrainConfig, train
from rummy_train.networks import CardNetwork

EXAMPLE = ROOT / "train/examples/deep_monte_carlo.py"
NAME = f"{EXAMPLE}:DeepMonteCarlo"
DeepMonteCarlo = runpy.run_path(str(EXAMPLE))["DeepMonteCarlo"]
SHORT = {"env": {"games": 4}, "evaluation": {"snapshots": 2}, "steps": 512, "quiet": True}


def checkpoint(run):
    return torch.load(f"{run}/checkpoints/state.pt")


def gradient_steps(run):
    return int(checkpoint(run)["learner"]["state"][0]["step"])


def progress(run):
    return list(csv.DictReader(Path(run, "progress.csv").read_text().splitlines()))


def test_the_example_is_short_and_its_config_finds_it():
    assert len(EXAMPLE.read_text().splitlines()) < 100
    assert TrainConfig.load(EXAMPLE.with_suffix(".toml")).learner.kind == NAME


def test_a_named_learner_trains_resumes_plays_and_is_compared(rummy, tiny):
    for run, epsilon in {"a": 0.1, "b": 0.5}.items():
        train(tiny, run, learner={"kind": NAME, "epsilon": epsilon}, **SHORT)
    before, updates = checkpoint("a"), len(progress("a"))
    assert gradient_steps("a") == 16 * updates

    found = json.loads(rummy("compare", "a", "b", "--matches", 2, "--json")[1])
    assert [one["name"] for one in found["groups"]] == [f"learner.epsilon={n}" for n in (0.1, 0.5)]
    assert found["head_to_head"][0][1]

    assert rummy("train", "--resume", "a", "--set", f"steps={before['steps'] + 1}")[0] == 0
    assert gradient_steps("a") == 16 * (updates + 1)  # so the optimiser's state was kept
    assert set(before["ladder"]["steps"]) < set(checkpoint("a")["ladder"]["steps"])
    assert all(math.isfinite(float(row["loss"])) for row in progress("a"))
    assert len(EventAccumulator("a/tensorboard").Reload().Scalars("train/loss")) == updates + 1
    rules = TrainConfig.load(tiny).rules
    assert not match([rummy_agents.load("a"), "random"], matches=2, rules=rules).forfeits
    with pytest.raises(InputError, match=r"another learner\.kind"):
        train(out="a", resume=True, learner={"kind": "other.py:Learner"})


def test_a_learner_given_as_a_class_keeps_two_processes_in_step(tiny):
    class Telling(DeepMonteCarlo):
        def update(self, progress):
            figures = super().update(progress)
            told = self.network.state_dict(), figures["loss"]
            torch.save(told, f"process-{torch.distributed.get_rank()}.pt")
            return figures

    assert train(tiny, "run", learner=Telling, processes=2, **SHORT).finished
    (ours, our_loss), (theirs, their_loss) = (torch.load(f"process-{n}.pt") for n in range(2))
    assert our_loss != their_loss  # each has its own games
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)
    with pytest.raises(InputError, match="<Telling> was given as an object"):
        train(out="run", resume=True)


def test_a_learner_takes_over_from_imitation_and_plays_under_many_rules(tiny):
    settings = {"start_from": "greedy", "rule_ranges": {"target": {"low": 1, "high": 99}}}
    assert train(tiny, "run", learner=NAME, **settings, **SHORT).finished
    steps = [int(row["steps"]) for row in progress("run")]
    assert steps[:5] == [32, 64, 96, 128, 160]  # 0.3 of the run, in rollouts of 8 for each game
    assert gradient_steps("run") == 16 * (len(steps) - 5)


def test_a_subclass_of_ppo_gets_the_config_s_settings_its_own_and_callbacks(tiny):
    class Mine(SelfPlayPPO):
        pass

    models = []
    learner = {"kind": Mine, "vf_coef": 0.25}
    train(tiny, "run", learner=learner, callback=lambda own, _: models.append(own["self"]), **SHORT)
    assert (type(models[0]), models[0].vf_coef, models[0].n_steps) == (Mine, 0.25, 8)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"learner": "dqn"}, "learner: kind must name a class"),
        ({"learner": {"epsilon": 0.1}}, "learner: kind must name a class"),
        ({"learner": dict}, "learner: it must be a class with the methods collect"),
        ({"learner": {"kind": NAME, "epsilom": 0}}, "unexpected keyword argument 'epsilom'"),
        ({"learner": NAME, "callback": print}, "callbacks need SelfPlayPPO"),
    ],
)
def test_what_cannot_learn_is_refused_before_anything_is_written(tiny, settings, reason):
    with pytest.raises(InputError, match=reason):
        train(tiny, "run", **settings)
    assert not Path("run").exists()


def test_a_learner_that_does_not_count_its_decisions_is_told_so(tiny):
    class Forgetful(DeepMonteCarlo):
        def collect(self):
            super().collect()

    with pytest.raises(InputError, match=r"collect\(\) returns must be a whole number"):
        train(tiny, "run", learner=Forgetful, **SHORT)


GUESSING = ROOT / "train/examples/guess_the_hand.py"


def test_a_loss_of_one_s_own_learns_the_rival_s_hand_from_an_extra_output(tiny):
    assert len(GUESSING.read_text().splitlines()) < 30
    small = TrainConfig.load(tiny)
    settings = {"rules": small.rules, "ppo": small.ppo, "evaluation": small.evaluation}
    config = GUESSING.with_suffix(".toml")
    train(config, "run", quiet=True, steps=3072, env={"games": 16}, **settings)
    guesses = EventAccumulator("run/tensorboard").Reload().Scalars("train/guess")
    assert guesses[-1].value < 0.8 * guesses[0].value and "approx_kl" in progress("run")[0]
    agent = rummy_agents.load("run")
    assert len(agent.run(np.ones((1, agent.card.encoding.size), np.int8))) == 2


def test_a_subclass_of_the_sb3_algorithm_can_change_the_loss_too():
    class Lazy(SelfPlayPPO):
        def losses(self, batch, outputs):
            assert batch["hidden_cards"].shape[1:] == (12, 53)
            return super().losses(batch, outputs) | {"loss": (outputs[1] - 5).square()}

    games = SelfPlayGames(size=8)
    model = Lazy(CardNetwork(), games, n_steps=8, batch_size=8, seed=0).learn(256)
    assert model.policy.predict_values(games.ask(8).observations).mean() > 3
