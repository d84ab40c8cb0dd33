"""The product as it is installed: light imports, wheels and git URLs."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from paths import ROOT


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


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("rummy_env", ["pydantic", "PIL"]),
        ("rummy_agents.arena", ["torch", "onnxruntime", "matplotlib", "PIL"]),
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
