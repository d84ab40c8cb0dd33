"""Runs are grouped by all but their seed, and the intervals are across seeds."""

import json
import shutil
from pathlib import Path

import pytest
from PIL import Image
from scipy import stats
from torch import nn

from paths import DATA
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


def test_what_is_no_finished_run_is_refused(refused, runs):
    Path(runs[0], "result.json").write_text("[]")
    Path(runs[1], "result.json").unlink()
    assert "damaged" in refused("compare", runs[0])
    assert "not a finished run" in refused("compare", runs[1])
    assert "not a finished run" in refused("compare", "nowhere")
    assert "must end in .png" in refused("compare", runs[2], "--out", "plot.txt")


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
def test_older_runs_with_objects_resume_and_are_never_pooled(runs):
    for run in runs[:2]:
        config = Path(run, "config.toml")
        config.write_text(config.read_text().replace('shaping = ""', 'shaping = "<<lambda>>"'))
        assert train(out=run, resume=True, quiet=True, steps=1152, shaping=bonus(1)).finished
    with pytest.warns(UserWarning, match="does not record which objects"):
        assert grouped(*runs[:2]) == [runs[:1], runs[1:2]]
