"""Runs in a game that is small enough to measure them exactly, and the levers tuned there."""

import csv
import json
import shutil

import numpy as np
import pytest
import torch

import rummy_agents
from rummy_agents import exact
from rummy_env import Rules
from rummy_train import compare, train

SMALL = Rules.preset("mini", ranks=7, suits=1, max_deals=3)


def run(tiny, out, **changes):
    settings = {"rules": SMALL, "opponents": {"self": 1}, "temperature": 1} | changes
    return train(tiny, out, quiet=True, **settings)


def checkpoint(folder):
    return torch.load(folder / "checkpoints/state.pt", weights_only=True)


def test_runs_log_their_exact_exploitability_and_are_compared_by_it(tiny):
    results = [run(tiny, f"run-{seed}", seed=seed) for seed in (0, 1)]
    for result in results:
        table = (result.folder / "exploitability.csv").read_text("utf-8-sig").splitlines()
        logged = [float(row["exploitability"]) for row in csv.DictReader(table)]
        truth = exact.exploitability(result.folder, SMALL).exploitability
        assert len(logged) == 4 and min(logged) == pytest.approx(truth) == result.exploitability
        assert f"{truth:.3f}" in str(result)
    comparison = compare([result.folder for result in results], "curves.png")
    (group,) = comparison.to_dict()["groups"]
    low, high = group["exploitability"]["interval"]
    mean = np.mean([result.exploitability for result in results])
    assert low < group["exploitability"]["mean"] == pytest.approx(mean) and mean < high
    assert f"{mean:.3f}" in str(comparison)


def test_an_agent_file_plays_at_its_run_s_temperature_unless_told_otherwise(tiny):
    folder = run(tiny, "run", steps=128).folder
    agents = (rummy_agents.load(f"{folder}{more}") for more in ("", ":temperature=0"))
    assert [agent.temperature for agent in agents] == [1, 0]


def test_averaged_weights_are_exported_and_survive_resuming(tiny):
    plain = run(tiny, "plain").folder
    averaged = run(tiny, "averaged", weight_averaging=1).folder
    state = checkpoint(averaged)
    for name, weight in state["network"].items():  # the learner never sees the average
        assert torch.equal(weight, checkpoint(plain)["network"][name])
        assert not torch.equal(weight, state["average"][name])
    last = "checkpoints/step-0000001024.onnx"
    assert (plain / last).read_bytes() != (averaged / last).read_bytes()

    resumed = shutil.copytree(averaged, "resumed")
    after = checkpoint(train(out=resumed, resume=True, quiet=True, steps=1152).folder)
    for name, mean in state["average"].items():
        expected = mean.lerp(after["network"][name], 128 / 1152)
        assert torch.allclose(after["average"][name], expected)


def progress(folder, column):
    rows = csv.DictReader((folder / "progress.csv").read_text().splitlines())
    return np.array([float(row[column]) for row in rows])


def test_the_kl_term_holds_the_policy_back(tiny):
    ppo = {"epochs": 8, "optimizer": "adam", "learning_rate": 0.02, "entropy": 0, "clip_range": 10}
    free, held = (run(tiny, f"kl-{kl}", steps=512, ppo=ppo | {"kl": kl}).folder for kl in (0, 30))
    assert progress(held, "approx_kl").sum() < progress(free, "approx_kl").sum() / 2


def test_the_entropy_bonus_and_the_rate_follow_their_schedules(tiny):
    ppo = {"epochs": 8, "optimizer": "adam", "learning_rate": 0.02, "entropy": 5, "final_rate": 1}
    kept, fading = (
        run(tiny, f"to-{share}", ppo=ppo | {"final_entropy": share}).folder for share in (1, 1e-6)
    )
    assert -progress(fading, "entropy_loss")[-1] < -progress(kept, "entropy_loss")[-1]
    assert set(progress(kept, "learning_rate")[1:]) == {0.02}


def test_a_solution_can_be_imitated(tiny):
    ppo = {"optimizer": "adam", "learning_rate": 0.02, "entropy": 0, "epochs": 4}
    settings = {"steps": 8192, "imitation": 1, "network": {"width": 32}, "ppo": ppo}
    result = run(tiny, "run", start_from=exact.solve(SMALL, 32), **settings)
    assert result.exploitability < exact.exploitability("random", SMALL).exploitability / 3


def test_the_command_is_exact_where_it_can_be(rummy):
    status, out, _ = rummy("exploit", "random", "--rules", "mini:suits=2", "--json")
    found = json.loads(out)
    assert status == 0 and found["exact"] and found["exploitability"] == pytest.approx(3.475)
    assert found["best_responses"] == pytest.approx([8.4, -1.45])


@pytest.mark.filterwarnings("ignore:.*other rules")
def test_an_agent_whose_chances_are_unknown_gets_a_trained_exploiter(rummy, tmp_path):
    bot = "import random\nclass Bot:\n    def choose(self, view):\n"
    (tmp_path / "bot.py").write_text(bot + "        return random.choice(view.legal_moves())\n")
    settings = ["steps=64", "env.games=16", "ppo.rollout_steps=4", "ppo.minibatch=64"]
    settings += ["network.kind=mlp", "network.width=4", "network.layers=1"]
    settings += ["env.observation=standard", "evaluation.matches=2", "evaluation.final_matches=2"]
    flags = [word for setting in settings for word in ("--set", setting)]
    flags += ["--rules", "mini:suits=2,max_deals=2", "--search-matches", 0, "--processes", 1]
    status, out, error = rummy("exploit", "bot.py", "--json", *flags)
    assert status == 0 and "draws its own lots" in error
    assert not json.loads(out)["exact"] and "trained" in json.loads(out)["exploiters"]
