"""A run changes only in what its user changes, and says what it has been."""

import csv
import shutil
import tomllib
from pathlib import Path

import filelock
import pytest

from paths import DATA
from rummy_env import InputError
from rummy_train import compare, train


def settings_of(run):
    return tomllib.loads(Path(run, "config.toml").read_text())


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def edit(path, old, new):
    assert old in Path(path).read_text()
    Path(path).write_text(Path(path).read_text().replace(old, new))


def test_a_config_that_is_given_again_changes_only_what_was_edited_in_it(tiny):
    train(tiny, "s", quiet=True, overrides=["evaluation.pool_size=4", "network.width=8"])
    before, snapshots = settings_of("s"), sorted(Path("s/checkpoints").iterdir())
    train(tiny, "s", resume=True, quiet=True)
    assert settings_of("s") == before and sorted(Path("s/checkpoints").iterdir()) == snapshots

    edit(tiny, "minibatch = 64", "minibatch = 32")
    with pytest.raises(InputError, match=r"finished.*ppo\.minibatch"):
        train(tiny, "s", resume=True, quiet=True)
    assert settings_of("s") == before
    train(tiny, "s", resume=True, quiet=True, steps=1280)
    assert [row["setting"] for row in rows_of("s/changes.csv")] == ["steps", "ppo.minibatch"]


def test_an_old_run_cannot_tell_edits_from_flags_and_says_so(tiny):
    shutil.copytree(DATA / "run-v4", "old")
    shutil.copy("old/config.toml", "mine.toml")
    edit("mine.toml", "gae_lambda = 0.", "gae_lambda = 0.1")
    before = settings_of("old")["ppo"]
    with pytest.warns(UserWarning, match="keeps its own ppo.gae_lambda"):
        train("mine.toml", "old", resume=True, quiet=True)
    assert settings_of("old")["ppo"].items() >= before.items()


@pytest.mark.parametrize(
    ("version", "old", "new"),
    [
        *((version, "target = 100", "target = 90") for version in (3, "4-all-settings", 5)),
        *((version, "seed = ", "seed = 7") for version in ("4-all-settings", 5)),
    ],
)
def test_an_edit_cannot_change_what_a_flag_cannot(tiny, version, old, new):
    shutil.copytree(DATA / f"run-v{version}", "run")
    edit("run/config.toml", old, new)
    with pytest.raises(InputError, match="has been changed, and cannot change"):
        train(out="run", resume=True, quiet=True, steps=10_000)


def test_a_config_that_is_cut_short_anywhere_is_refused(tiny):
    train(tiny, "run", quiet=True, stages=[{"after_steps": 512, "ppo": {"entropy": 0.1}}])
    lines = Path("run/config.toml").read_text().splitlines(keepends=True)
    for kept in range(len(lines)):
        Path("run/config.toml").write_text("".join(lines[:kept]))
        with pytest.raises(InputError, match=r"config\.toml"):
            train(out="run", resume=True, quiet=True)


def test_a_mistyped_key_of_a_stage_s_learner_is_refused_at_once(tiny):
    stages = [{"after_steps": 512, "learner": {"precison": "float32"}}]
    Path("mine.py").write_text("from rummy_train import PPO\nclass Mine(PPO): pass")
    with pytest.raises(InputError, match=r"stage 1.*precison"):
        train(tiny, "run", quiet=True, learner="mine.py:Mine", stages=stages)
    assert not Path("run").exists()


def test_a_baseline_whose_file_has_changed_is_another_agent(tiny):
    Path("bot.py").write_text("def choose(view): return view.legal_moves()[0]")
    train(tiny, "run", quiet=True, evaluation={"baselines": ["bot.py"]})
    edit("bot.py", "[0]", "[-1]")
    train(out="run", resume=True, quiet=True, steps=1280)
    rivals = {row["opponent"]: int(row["steps"]) for row in rows_of("run/evaluations.csv")}
    (earlier,) = (name for name in rivals if name.startswith("bot.py#"))
    assert (rivals[earlier], rivals["bot.py"]) == (1024, 1280)


def test_snapshots_that_lost_every_match_have_a_bound_and_no_rating(tiny, capsys):
    train(tiny, "run", rules="classic", evaluation={"baselines": ["expert"], "snapshots": 1})
    (row,) = rows_of("run/strength.csv")
    assert (row["rating"], row["low"]) == ("", "-inf")
    assert f"rated below {float(row['high']):+.0f}" in capsys.readouterr().err


def test_an_extension_that_was_interrupted_is_no_finished_run(tiny):
    train(tiny, "run", quiet=True)
    train(out="run", resume=True, quiet=True, steps=4096, callback=lambda *_: False)
    assert compare(["run"]).groups[0].stopped_early == ["run"]


def test_one_change_at_different_times_makes_different_groups(tiny):
    for seed, stop in enumerate((256, 256, 768)):
        train(tiny, f"run{seed}", quiet=True, seed=seed, steps=1024)
        header, change = "steps,seconds,setting,old,new", f"{stop},0.{seed},ppo.entropy,0.5,0.05"
        Path(f"run{seed}/changes.csv").write_text(f"{header}\n{change}\n")
    groups = compare(["run0", "run1", "run2"], matches=2).groups
    assert [(group.name[-6:], len(group.runs)) for group in groups] == [
        ("at 256", 2),
        ("at 768", 1),
    ]


def test_a_file_system_without_locks_still_trains(tiny, monkeypatch):
    def unsupported(*_, **__):
        raise NotImplementedError

    monkeypatch.setattr(filelock.FileLock, "acquire", unsupported)
    with pytest.warns(UserWarning, match="has no locks"):
        assert train(tiny, "run", quiet=True).finished
