"""Runs are grouped by all but their seed, and the intervals are across seeds."""

import json
import shutil
from pathlib import Path

import pytest
from PIL import Image
from scipy import stats

from paths import DATA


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
