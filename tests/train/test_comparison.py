"""Runs are grouped by all but their seed, and the intervals are across seeds."""

import csv
import json
import runpy
import shutil
from pathlib import Path
from statistics import mean

import pytest
from PIL import Image
from scipy import stats
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.hparams.metadata import parse_session_start_info_plugin_data
from torch import nn

from paths import DATA, ROOT
from rummy_train import compare, train


@pytest.fixture
def runs(rummy):
    """Three seeds at each of two settings."""
    for entropy, rates in ((0.05, (0.5, 0.6, 0.7)), (0.01, (0.25, 0.5, 0.5))):
        for seed, rate in enumerate(rates):
            run = shutil.copytree(DATA / "run-v3", Path(f"run-{entropy}-{seed}"))
            config = (run / "config.toml").read_text().replace("seed = 0", f"seed = {seed}")
            config = config.replace("max_deals = 100", "max_deals = 3").replace(
                "target = 100", "target = 1"
            )
            (run / "config.toml").write_text(
                config.replace("entropy = 0.05", f"entropy = {entropy}")
            )
            result = json.loads((run / "result.json").read_text())
            result["against"]["random"]["win_rate"] = rate
            (run / "result.json").write_text(json.dumps(result))
    return sorted(map(str, Path().glob("run-*")), reverse=True)


@pytest.mark.filterwarnings("ignore:.* was trained under other rules")
def test_groups_intervals_and_the_plot(rummy, runs):
    found = json.loads(rummy("compare", *runs, runs[0], "--matches", 4, "--json")[1])
    assert [(g["name"], len(g["runs"])) for g in found["groups"]] == [
        ("ppo.entropy=0.05", 3),
        ("ppo.entropy=0.01", 3),
    ]
    expected = stats.t.interval(0.95, 2, 0.6, stats.sem([0.5, 0.6, 0.7]))
    assert found["groups"][0]["against"]["random"]["interval"] == pytest.approx(expected)
    (itself, one), (other, _) = found["head_to_head"]
    assert itself is None and one == other and 0 < one["mean"] <= 0.5  # twins, with matches cut off
    assert Image.open("comparison.png").format == "PNG"
    assert "60.0% (35.2% to 84.8%)" in rummy("compare", *runs, "--matches", 2)[1]


def test_what_is_no_run_is_refused(refused, runs):
    Path(runs[0], "result.json").write_text("[]")
    assert "damaged" in refused("compare", runs[0])
    assert "not a run that has made an agent" in refused("compare", "nowhere")
    assert "not a run that has made an agent" in refused("compare", "mine=nowhere*")
    assert "must end in .png" in refused("compare", runs[2], "--out", "plot.txt")


@pytest.mark.filterwarnings("ignore:.* was trained under other rules")
@pytest.mark.parametrize(("file", "start"), [("f.pdf", b"%PDF"), ("f.SVG", b"<?xml")])
def test_named_groups_make_a_figure_and_a_table_of_all_that_it_shows(rummy, runs, file, start):
    Path(runs[1], "result.json").unlink()
    groups = f"usual $x$={runs[0]},{runs[1]}", "calm=run-0.01-*"
    status, out, _ = rummy("compare", *groups, "--out", file, "--axis", "time", "--matches", 2)
    assert status == 0 and "1. usual $x$ *" in out and f"as far as it got: {runs[1]}" in out
    assert Path(file).read_bytes().startswith(start)
    rows = list(csv.DictReader(Path("f.csv").read_text().splitlines()))
    wins = [row for row in rows if (row["group"], row["measure"]) == ("calm", "win_rate")]
    *_, last = (row for row in wins if row["series"] == "mean")
    ends = [row["value"] for row in wins if row["run"] and row["seconds"] == last["seconds"]]
    assert len(ends) == 3 and float(last["value"]) == pytest.approx(mean(map(float, ends)))
    (best,) = (row for row in wins if row["series"] == "best")
    assert float(best["value"]) == pytest.approx(1.25 / 3, abs=1e-6) and best["low"]
    assert {row["run"] for row in rows if row["stopped_early"] == "1"} == {runs[1], ""}


def test_a_named_group_of_unlike_runs_is_told_so(runs):
    with pytest.warns(UserWarning, match=r"all: its runs differ in ppo\.entropy"):
        assert len(compare({"all": runs}).groups[0].runs) == 6


def test_a_label_has_only_what_tells_its_group_apart(tiny):
    Path("mine.py").write_text("from rummy_train import PPO\nclass Mine(PPO): pass")
    trained(tiny, "a", 0, ppo={"entropy": 0.2, "kl": 0.1, "gamma": 0.9})
    trained(tiny, "b", 0, learner="mine.py:Mine")
    names = [group.name for group in compare(["a", "b"], matches=2).groups]
    assert names == ["learner=ppo", "learner=Mine"]


def test_points_lead_where_most_matches_have_no_winner(tiny):
    trained(tiny, "a", 0, rules="classic:max_deals=1")
    assert str(compare(["a"])).startswith("Most matches had no winner, so these are points")


def test_tensorboard_gets_the_settings(tiny):
    events = EventAccumulator(str(trained(tiny, "a", 7) / "tensorboard")).Reload()
    (content,) = events.PluginTagToContent("hparams").values()
    settings = parse_session_start_info_plugin_data(content).hparams
    assert settings["seed"].number_value == 7 and settings["network.kind"].string_value == "mlp"


def test_the_sweep_prunes_trials_that_fall_behind(tiny, monkeypatch, capsys):
    monkeypatch.setattr("optuna.Trial.should_prune", lambda trial: trial.number == 1)
    monkeypatch.setattr("sys.argv", ["", "--config", str(tiny), "--trials", "2", "--steps", "512"])
    runpy.run_path(str(ROOT / "train/scripts/optuna_sweep.py"), run_name="__main__")
    assert "Best: {'learning_rate'" in capsys.readouterr().out
    whole, pruned = compare(["runs/sweep/0", "runs/sweep/1"], matches=2).groups
    assert pruned.stopped_early and pruned.run_decisions < whole.run_decisions == 512


def test_seeds_that_agree_leave_the_luck_of_the_cards(runs):
    for run in runs:
        result = json.loads(Path(run, "result.json").read_text())
        result["against"]["random"]["win_rate"] = 1.0
        Path(run, "result.json").write_text(json.dumps(result))
    (group,) = compare(runs[:3]).groups
    # Wilson's interval for 12 wins in 12 matches.
    assert group.against["random"].interval == pytest.approx((12 / (12 + 1.96**2), 1), abs=1e-4)


def test_the_best_agent_is_labelled_with_its_own_decisions(runs):
    found = compare(runs[:1])
    assert (found.groups[0].decisions, found.groups[0].run_decisions) == (768, 1024)
    assert "768 of 1,024" in str(found)


def trained(tiny, name, seed, **settings):
    short = {"steps": 128, "evaluation": {"snapshots": 1}}
    return train(tiny, name, quiet=True, seed=seed, **short, **settings).folder


def grouped(*runs):
    groups = compare(runs, matches=2).groups
    assert len({group.name for group in groups}) == len(groups)
    return [[Path(run).name for run in group.runs] for group in groups]


def bonus(weight):
    return lambda before, actions, after: weight * (actions == 0)


def player(place):
    return lambda view: view.legal_moves()[place]


@pytest.mark.parametrize(
    "settings",
    [
        lambda n: {"shaping": bonus(n)},
        lambda n: {"opponents": [player(n)]},
        lambda n: {"start_from": player(n)},
    ],
    ids=["shaping", "opponents", "start_from"],
)
def test_runs_with_different_objects_of_one_name_are_different_groups(tiny, settings):
    given = {"a": 0, "b": -1, "c": 0}
    runs = [trained(tiny, name, ord(name), **settings(n)) for name, n in given.items()]
    assert grouped(*runs) == [["a", "c"], ["b"]]


def test_networks_of_one_class_are_told_apart_by_their_layers(tiny):
    class Net(nn.Sequential):
        def forward(self, observations):
            out = super().forward(observations.float())
            return out[:, 1:], out[:, :1]

    layers = {"a": nn.ReLU, "b": nn.Tanh, "c": nn.ReLU}
    for name, layer in layers.items():
        trained(tiny, name, ord(name), network=Net(nn.Linear(818, 417), layer()))
    assert grouped(*layers) == [["a", "c"], ["b"]]


def test_an_edited_file_or_a_resume_with_other_code_makes_another_group(tiny):
    for name, weight in {"a": 1, "b": 2}.items():
        Path("mine.py").write_text(f"bonus = lambda before, actions, after: {weight} * actions")
        trained(tiny, name, ord(name), shaping="mine.py:bonus")
    assert grouped("a", "b") == [["a"], ["b"]]
    for name, weight in {"c": 1, "d": 1, "e": 2}.items():
        trained(tiny, name, ord(name), shaping=bonus(1))
        train(out=name, resume=True, quiet=True, steps=256, shaping=bonus(weight))
    assert grouped("c", "d", "e") == [["c", "d"], ["e"]]


@pytest.mark.filterwarnings("ignore:.* was trained under other rules")
def test_older_runs_with_objects_resume_and_are_never_pooled(runs, matches_are_short):
    for run in runs[:2]:
        config = (DATA / "run-v3/config.toml").read_text()
        Path(run, "config.toml").write_text(
            config.replace('shaping = ""', 'shaping = "<<lambda>>"')
        )
        assert train(out=run, resume=True, quiet=True, steps=1152, shaping=bonus(1)).finished
    with pytest.warns(UserWarning, match="does not record which objects"):
        assert grouped(*runs[:2]) == [runs[:1], runs[1:2]]
