"""The tests can fail: each fault is planted in a copy of the source, and must be caught."""

import os
import shutil
import subprocess
import sys

import pytest

from paths import ROOT

FAULTS = {
    "a wrong ace value": (
        "engine/scoring.py",
        ("= rules.ace_points * count", "= (rules.ace_points - 1) * count"),
        "env/engine/test_lockstep.py::test_engine_agrees_with_referee[meld-eager]",
    ),
    "a peek at another hand": (
        "engine/views.py",
        ("views[row] = game.seen", "views[row] = game.seen; views[row].passed[0] = game.held[0]"),
        "env/test_leaks.py",
    ),
    "a reused buffer": (
        "envs/batch.py",
        ("if out is None else self._fit(out)", "; step = vars(self).setdefault('_kept', step)"),
        "env/envs/test_batch.py::test_results_are_never_overwritten_unless_buffers_are_given",
    ),
}


@pytest.mark.release
@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(fault, tmp_path):
    file, (old, new), test = FAULTS[fault]
    for folder in ("rummy_env", "configs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    source = tmp_path / "rummy_env" / file
    assert source.read_text().count(old) == 1
    source.write_text(source.read_text().replace(old, new))
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-x", "-p", "no:cacheprovider", f"{ROOT}/tests/{test}"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1 and "AssertionError" in run.stdout, run.stdout
