"""Compiled code is cached, and never runs stale, damaged or from another numba."""

import os
import shutil
import subprocess
import sys

import pytest

from paths import ROOT

PROBE = """
from rummy_env.engine.jit import kernel
from rummy_env.engine.scoring import JOKER_POINTS

@kernel
def joker():
    return JOKER_POINTS

print(joker(), sum(joker.stats.cache_hits.values()))
"""


def run(folder, first="", **environment):
    """What the probe prints after the code `first`, and its error output."""
    command = [sys.executable, "-c", f"{first}\nimport probe"]
    environment = os.environ | environment
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip(), done.stderr


@pytest.fixture
def copy(tmp_path):
    """The engine alone, which starts sooner than the whole package."""
    package = tmp_path / "rummy_env"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "rummy_env/engine", package / "engine", ignore=ignore)
    (package / "__init__.py").touch()
    (tmp_path / "probe.py").write_text(PROBE)
    return tmp_path


def test_an_edit_to_the_engine_never_runs_stale_code(copy):
    printed, notice = run(copy)
    assert printed == "15 0" and "compiling" in notice
    assert run(copy) == ("15 1", "")
    scoring = copy / "rummy_env/engine/scoring.py"
    scoring.write_text(scoring.read_text().replace("JOKER_POINTS = 15", "JOKER_POINTS = 11"))
    assert run(copy)[0] == "11 0"


def test_a_damaged_cache_is_rebuilt(copy):
    run(copy)
    for kind in ("nbi", "nbc"):
        (damaged,) = copy.rglob(f"*.{kind}")
        damaged.write_bytes(b"")
        assert [run(copy)[0], run(copy)[0]] == ["15 0", "15 1"]


def test_another_numba_s_code_is_never_loaded(copy):
    """Numba writes its index first, and another process may read it before the code follows."""
    run(copy)
    other = "import numba.core.caching as caching, numba; numba.__version__ = '0.99'"
    run(copy, f"{other}; caching.IndexDataCacheFile._save_data = lambda *_: None")
    assert run(copy, other)[0] == "15 0"


def test_it_runs_with_nowhere_to_keep_a_cache(copy):
    # Files in the folders' places stop even root, whom permissions would not.
    for folder in (copy, *(path for path in copy.rglob("*") if path.is_dir())):
        (folder / "__pycache__").touch()
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(copy / "probe.py"))
    assert run(copy, **nowhere)[0] == "15 0"
    assert not list(copy.rglob("*.nbi"))
