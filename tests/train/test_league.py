"""Runs with no fixed end: their population, their exploiters, and settings that change."""

import csv
import itertools
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from paths import DATA
from rummy_agents.arena.ladder import LADDER
from rummy_agents.networks import Neural
from rummy_env import InputError
from rummy_train import SelfPlayGames, TrainConfig, compare, train
from rummy_train.league.judging import Admission
from rummy_train.league.pool import chances_to_meet
from rummy_train.league.population import MAX_HISTORY, Population
from rummy_train.run.charts import draw_charts
from rummy_train.run.logs import Logs
from rummy_train.run.state import RunState

LEAGUE = {
    "halfway_steps": 512,
    "league": {"snapshot_every": 256, "matchmaking": "equilibrium", "matches": 2},
    "evaluation": {"pool_size": 4},
}
EXPLOITERS = {"exploit_every": 512, "exploiter_steps": 256}


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def rates(run):
    return [float(row["learning_rate"]) for row in rows(f"{run}/progress.csv")]


def result(snapshot, opponent, won=1, lost=1):
    return {"snapshot": snapshot, "opponent": opponent, "wins": [[won, lost]], "win_rate": 0.5}


def test_a_league_keeps_a_bounded_population_with_exploiters(rummy, tiny):
    config = TrainConfig.load(tiny, **LEAGUE).changed(steps=1536, league=EXPLOITERS)
    train(config, "run", quiet=True)
    made = [int(row["steps"]) for row in rows("run/evaluations.csv") if row["opponent"] == "random"]
    assert made == [128, 256, 512, 768, 1024, 1280, 1536]
    assert [row["steps"] for row in rows("run/exploiters.csv")] == ["512", "1024"]
    kept = sorted(file.stem for file in Path("run/checkpoints").glob("*.onnx"))
    assert len(kept) == 4 and kept[0] == "exploiter-0000001024" and kept[-1] == "step-0000001536"
    assert Image.open("run/strength.png").format == "PNG"
    ladder = Population(**torch.load("run/checkpoints/state.pt")["ladder"])
    assert np.isnan(ladder.cross_table(kept)).sum() == 4  # all but each against itself have met


def test_an_exploiter_leaves_the_learner_s_weights_alone(tiny):
    config = TrainConfig.load(tiny, **LEAGUE).changed(steps=640, league={"exploiter_steps": 256})
    config = config.changed(evaluation={"pool_size": 8})
    still = {"after_steps": 512, "ppo": {"learning_rate": 1e-8}}
    weights = []
    for every in (0, 512):
        train(config, f"{every}", quiet=True, league={"exploit_every": every}, stages=[still])
        weights.append(torch.load(f"{every}/checkpoints/state.pt")["network"])
    torch.testing.assert_close(*weights)
    made = (Path(f"512/checkpoints/{kind}-0000000512.onnx") for kind in ("exploiter", "step"))
    assert len({file.read_bytes() for file in made}) == 2


def test_a_league_s_schedule_does_not_depend_on_its_budget(tiny):
    train(tiny, "whole", quiet=True, **LEAGUE)
    train(tiny, "extended", quiet=True, steps=384, **LEAGUE)
    train(out="extended", resume=True, quiet=True, steps=1024)
    assert rates("extended") == rates("whole") and rates("whole")[4] == pytest.approx(0.004)


@pytest.mark.parametrize("begun", ["now", "run-v3"])
def test_extending_any_run_raises_its_rate_gradually_and_says_so(
    rummy, tiny, begun, matches_are_short
):
    if begun == "now":
        train(tiny, "run", quiet=True)
    else:
        shutil.copytree(DATA / begun, "run")
    done = len(rates("run"))
    _, _, said = rummy("train", "--resume", "run", "--set=steps=2560")
    steps = [after / before for before, after in itertools.pairwise(rates("run")[done - 1 :])]
    assert "climbs back" in said and 1 < max(steps) < 1.051


def test_an_extended_run_does_not_go_back_to_imitating(tiny):
    train(tiny, "run", quiet=True, start_from="greedy", steps=256, imitation=0.5)
    train(out="run", resume=True, quiet=True, steps=768)
    imitated = [row["approx_kl"] == "nan" for row in rows("run/progress.csv")]
    assert imitated == [True] + [False] * 5


def test_a_resumed_run_takes_new_rivals_and_rates_and_records_them(rummy, refused, tiny):
    train(tiny, "run", quiet=True, steps=256, **LEAGUE)
    shutil.copytree("run", "edited")
    changes = ["opponents.expert=2", 'evaluation.baselines=["greedy"]', "ppo.learning_rate=0.0008"]
    status, out, said = rummy(
        "train", "--resume", "run", *(f"--set={one}" for one in ["steps=512", *changes])
    )
    assert status == 0 and "greedy" in out and "random" not in out
    assert "ppo.learning_rate changes from 0.008 to 0.0008" in said
    recorded = {row["setting"]: row for row in rows("run/changes.csv")}
    assert recorded.keys() == {"steps", "opponents", "evaluation.baselines", "ppo.learning_rate"}
    assert recorded["opponents"]["steps"] == "256" and "expert" in recorded["opponents"]["new"]
    assert rates("run")[2] == pytest.approx(0.0008 * 2 / 3, rel=1e-4)
    assert "network.width, which cannot" in refused(
        "train", "--resume", "run", "--set=network.width=8"
    )

    config = Path("edited/config.toml")
    config.write_text(config.read_text().replace("entropy = 0.05", "entropy = 0.2"))
    train(out="edited", resume=True, quiet=True)
    assert [row["setting"] for row in rows("edited/changes.csv")] == ["ppo.entropy"]
    train(config, "fresh", quiet=True)
    assert len(compare(["edited", "fresh"], matches=2).groups) == 2


STAGES = """
[[stages]]
after_steps = 256
ppo.learning_rate = 0.0008
opponents = { expert = 1 }

[[stages]]
after_steps = 512
ppo.look_ahead = 0.5
"""


def test_stages_take_effect_in_turn_also_across_a_stop(rummy, tiny):
    tiny.write_text(f"halfway_steps = 1_000_000\n{tiny.read_text()}{STAGES}")
    with pytest.warns(UserWarning, match="ends before stage 2"):
        train(tiny, "run", quiet=True, steps=384)
    seen = []
    watch = lambda names, _: seen.append(names["self"].look_ahead) or True  # noqa: E731
    with pytest.warns(UserWarning, match="learning_rate stays as a stage"):
        changes = {"steps": 640, "ppo": {"learning_rate": 0.1}}
        train(out="run", resume=True, quiet=True, callback=watch, **changes)
    assert list(dict.fromkeys(seen)) == [0, 0.5]
    assert [(row["steps"], row["setting"]) for row in rows("run/changes.csv")] == [
        *(("256", "opponents"), ("256", "ppo.learning_rate")),
        *(("384", "steps"), ("512", "ppo.look_ahead")),
    ]
    assert rates("run")[1] / rates("run")[2] == pytest.approx(10, rel=0.2)
    optimizer = torch.load("run/checkpoints/state.pt")["learner"]
    assert optimizer["param_groups"][0]["step"] == 10  # it has been carried through


@pytest.mark.parametrize(
    ("stages", "complaint"),
    [
        ({"after_steps": 1}, "under \\[\\[stages"),
        ([{"ppo": {"entropy": 0}}], "either after_minutes or after_steps"),
        ([{"after_minutes": 2}, {"after_minutes": 1}], "must rise"),
        ([{"after_steps": 1, "seed": 1}], "seed"),
        ([{"after_steps": 1, "ppo": {"optimizer": "adam"}}], "stage 1: ppo.optimizer cannot"),
        ([{"after_steps": 1, "ppo": {"entropy": -1}}], "stage 1: ppo: entropy must"),
        ([{"after_steps": 1, "opponents": {"nobody": 1}}], "unknown agent"),
    ],
)
def test_bad_stages_are_refused_before_anything_is_written(tiny, stages, complaint):
    with pytest.raises(InputError, match=complaint):
        train(tiny, "run", stages=stages)
    assert not Path("run").exists()


def test_matchmaking():
    ladder = Population(steps={"old": 1, "rock": 2, "paper": 3, "new": 4})
    ladder.pool = dict.fromkeys(ladder.steps, b"")
    wins = [("paper", "rock"), ("new", "paper"), ("rock", "new")]
    wins += [(name, "old") for name in ("rock", "paper", "new")]
    ladder.meetings = [result(*pair, won=3) for pair in wins]
    assert chances_to_meet(ladder, "uniform") == pytest.approx([1 / 4] * 4)
    assert chances_to_meet(ladder, "equilibrium") == pytest.approx([0, 1 / 3, 1 / 3, 1 / 3])
    assert chances_to_meet(ladder, "losses") == pytest.approx(np.array([1, 9, 1, 4]) / 15)


def test_the_history_stays_bounded_spread_and_rated():
    ladder = Population(best="1")
    for steps in range(1, 2 * MAX_HISTORY):
        name = str(steps)
        ladder.results.append(result(name, "greedy" if steps < 4 else "expert"))
        if steps == 4:  # the only link between the two baselines
            ladder.results.append(result(name, "3"))
        ladder.steps[name], ladder.pool[name] = steps, b""
        ladder.trim(pool_size=8)
    assert len(ladder.steps) == MAX_HISTORY and len(ladder.results) == MAX_HISTORY + 1
    assert np.diff(list(ladder.steps.values())).max() <= 4 and {"3", "4"} <= ladder.steps.keys()
    assert len(ladder.pool) == 8 and np.diff(list(map(int, ladder.pool))).max() < 120


def test_a_league_judges_for_under_a_tenth_of_its_time_unless_it_must_repeat():
    for budget, is_bounded in (({"minutes": 60}, True), ({"steps": 10**12}, False)):
        state = RunState(TrainConfig.load("league", **budget))
        while state.seconds < 600:  # at a GPU's speed
            state.steps, state.seconds = state.steps + 4_000_000, state.seconds + 1
            if state.is_snapshot_due(0):
                state.population.steps[str(state.steps)] = state.steps
                state.seconds += 10
                state.note_judging(10)
        assert len(state.population.steps) > 3 and (state.judging_seconds < 60) == is_bounded


def test_the_logs_almost_stop_growing(tmp_path):
    state = RunState(TrainConfig(), steps=0)
    logs = Logs(tmp_path, state, ["loss"])
    for state.steps in range(1_000_000, 1_001_000):
        logs.update({"loss": 0})
    assert len(rows(tmp_path / "progress.csv")) == 5


def test_snapshots_are_rated_on_the_benchmark_s_scale_by_rivals_that_they_never_met():
    model = (Path(__file__).parents[2] / "agents/rummy_agents/weights/level2.onnx").read_bytes()
    config = TrainConfig(opponents={"self": 1, "level5": 1}, evaluation={"matches": 6})
    ladder = Population()
    Admission(ladder, config.judging, 1, 60).of_snapshot(
        model, {"champion": "champion"}, is_last=False
    )
    assert not ladder.strength
    Admission(ladder, config.judging, 2, 120).of_snapshot(
        model, {"level2": Neural(model)}, is_last=False
    )
    (found,) = ladder.strength.values()
    assert (
        found["low"] < found["rating"] == pytest.approx(LADDER["level2"])
        and found["seconds"] == 120
    )
    assert "strength.png" in draw_charts(ladder, ladder.ratings(), 2)


def test_the_shipped_league_never_trains_against_its_judges():
    config = TrainConfig.load("league")
    assert not set(config.opponents) & set(config.evaluation.baselines) and config.halfway_steps


def test_other_agents_can_be_the_learner_s_partners(tiny):
    seats = []

    def partner(view):
        seats.append(view.seat)
        return view.legal_moves()[0]

    rules = "classic:partners=true,players=4"
    games = SelfPlayGames(rules, 40, {"greedy": 1}, partners={"self": 3, partner: 1})
    held = {game: set() for game in range(40)}
    for _ in range(60):
        points = games.ask(40)
        for game, seat in zip(points.games, points.seats, strict=True):
            held[game].add(seat)
        games.play(points.masks.argmax(axis=1))
    assert sorted(map(len, held.values())) == [1] * 10 + [2] * 30 and set(seats) == {2, 3}

    with pytest.raises(InputError, match="partners needs rules with partners"):
        TrainConfig(partners={"expert": 1})
    short = f"{rules},target=50,max_deals=2,max_turns=20"
    assert train(tiny, "run", quiet=True, rules=short, partners={"pool": 1}, steps=256).finished
