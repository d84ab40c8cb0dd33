"""The product as it is installed: compiled-code caching, light imports, wheels and git URLs."""

import json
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


def run(*command, cwd, **environment):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture
def copy(tmp_path):
    shutil.copytree(
        ROOT / "rummy_env", tmp_path / "rummy_env", ignore=shutil.ignore_patterns("__pycache__")
    )
    (tmp_path / "probe.py").write_text(PROBE)
    return tmp_path


def test_an_edit_to_the_engine_never_runs_stale_code(copy):
    first, second = (run(sys.executable, "probe.py", cwd=copy) for _ in range(2))
    assert (first.stdout, second.stdout) == ("15 0\n", "15 1\n")
    assert "compiling" in first.stderr and not second.stderr
    scoring = copy / "rummy_env/engine/scoring.py"
    scoring.write_text(scoring.read_text().replace("JOKER_POINTS = 15", "JOKER_POINTS = 11"))
    assert run(sys.executable, "probe.py", cwd=copy).stdout == "11 0\n"


@pytest.mark.parametrize("kind", ["nbi", "nbc"])
def test_a_damaged_cache_is_rebuilt(copy, kind):
    run(sys.executable, "probe.py", cwd=copy)
    (damaged,) = copy.rglob(f"*.{kind}")
    damaged.write_bytes(b"")
    assert [run(sys.executable, "probe.py", cwd=copy).stdout for _ in "ab"] == ["15 0\n", "15 1\n"]


def test_it_runs_with_nowhere_to_keep_a_cache(copy):
    # Files in the folders' places stop even root, whom permissions would not.
    for folder in (copy, *(path for path in copy.rglob("*") if path.is_dir())):
        (folder / "__pycache__").touch()
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(copy / "probe.py"))
    assert run(sys.executable, "probe.py", cwd=copy, **nowhere).stdout == "15 0\n"
    assert not list(copy.rglob("*.nbi"))


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("rummy_app.cli", ["numpy", "rich"]),
        ("rummy_app.commands.match", ["torch", "onnxruntime", "matplotlib", "PIL", "choix"]),
        ("rummy_train", ["torch"]),
    ],
)
def test_heavy_imports_are_lazy(module, absent, tmp_path):
    loaded = run(sys.executable, "-c", f"import sys, {module}; print(*sys.modules)", cwd=tmp_path)
    assert not set(absent) & set(loaded.stdout.split())


@pytest.mark.release
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_fresh_install_outside_the_checkout(source, tmp_path):
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, cwd=tmp_path)
        address = next(tmp_path.glob("*.whl")).as_uri()
    else:
        address = ROOT.as_uri().replace("file://", "git+file://localhost")  # older pips need a host
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    tools, home = tmp_path / "venv/bin", tmp_path / "home"
    install = (tools / "pip", "install", "--quiet", "-c", ROOT / "constraints.txt")
    home.mkdir()
    (home / "train.py").write_text("raise SystemExit('this is the train.py of the user')")
    shutil.copy(ROOT / "agents/examples/my_bot.py", home / "agents.py")

    run(*install, f"rummy500 @ {address}", cwd=home)
    assert not list(tmp_path.glob("venv/lib/*/site-packages/torch"))
    players = ("champion", "agents.py:MyBot", "--matches", 20, "--json")
    assert (
        json.loads(run(tools / "rummy", "match", *players, cwd=home).stdout)["agents"][0]["wins"]
        > 15
    )
    refusal = subprocess.run([tools / "rummy", "train"], cwd=home, capture_output=True, text=True)
    assert "needs the train extra" in refusal.stderr and "Traceback" not in refusal.stderr

    run(*install, f"rummy500[train] @ {address}", cwd=home)
    trained = run(
        tools / "rummy", "train", "--minutes", 0.05, "--out", "run", cwd=home, PYTHONPATH="."
    )
    assert "greedy" in trained.stdout and (home / "run/best.onnx").is_file()
