"""Workers and bots leave no process behind, and a killed contest resumes."""

import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from rummy_agents.arena import match

pytestmark = pytest.mark.usefixtures("rummy")
PATIENCE = 300  # seconds; only a failure waits for it
SHORT = "classic:hand_size=5,target=40,max_deals=2"
START_A_HELPER = """
import os, subprocess, sys, time

def start_a_helper():
    code = "import os, time; print(os.getpid(), flush=True); time.sleep(900)"
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    helper = subprocess.Popen([sys.executable, "-c", code], **pipes)
    open(f"{int(helper.stdout.readline())}.log", "w").close()
"""
CRASHING_BOT = f"{START_A_HELPER}\ndef choose(view):\n    start_a_helper()\n    os._exit(1)\n"
LEAVING_PROGRAM = f"""{START_A_HELPER}
import json

start_a_helper()
for line in sys.stdin:
    print(json.loads(line)["legal_moves"][0])
"""
HELD_BOT = f"""{START_A_HELPER}
def choose(view):
    if os.path.exists("../hold"):
        start_a_helper()
        time.sleep(900)
    return view.legal_moves()[0]
"""


def eventually(is_true, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not is_true() and time.monotonic() < deadline:
        time.sleep(0.2)
    return is_true()


def helpers():
    """Those that bots have started, and that are still running."""
    found = []
    for log in Path().rglob("*.log"):
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(int(log.stem))
            if process.create_time() <= log.stat().st_mtime:  # Windows soon reuses a number
                found.append(process)
    return found


@pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning")
@pytest.mark.parametrize("source", [CRASHING_BOT, LEAVING_PROGRAM], ids=["a bot", "a program"])
def test_what_a_bot_starts_ends_with_it(source):
    Path("bot.py").write_text(source)
    match(["bot.py", "greedy"], matches=2, rules=SHORT, seconds_per_move=60)
    assert list(Path().glob("*.log"))
    assert eventually(lambda: not helpers(), seconds=10)


def test_a_killed_contest_leaves_nothing_and_resumes(rummy):
    Path("class").mkdir()
    Path("class/ada.py").write_text(HELD_BOT)
    Path("hold").touch()
    flags = "--rules", SHORT, "--matches", "2", "--seconds-per-move", "600", "--workers", "2"
    code = "import os, rummy_app.cli; print(os.getpid(), flush=True); rummy_app.cli.main()"
    command = [sys.executable, "-c", code, "tournament", "class", "greedy", "random", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as launcher:
        contest = psutil.Process(int(launcher.stdout.readline()))
        assert eventually(lambda: len(helpers()) == 2)  # one in each worker
        started = contest.children(recursive=True)
        contest.kill()
    assert eventually(lambda: not any(one.is_running() for one in started), seconds=30)

    Path("hold").unlink()
    status, out, errors = rummy("tournament", "tournaments/class", "--workers", 2, "--json")
    assert status == 0, errors
    matches = {agent["name"]: agent["matches"] for agent in json.loads(out)["agents"]}
    assert matches == {"ada.py": 4, "greedy": 4, "random": 4}
