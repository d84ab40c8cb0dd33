"""Workers and bots leave no process behind, however a command ends."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from rummy_agents.arena import match
from rummy_agents.sandbox import watchdog

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses signals and a POSIX shell")

PATIENCE = 120  # seconds; only a failure waits for it
SHORT = "classic:hand_size=5,target=50"
BOTS = """
import ctypes, os, pathlib, subprocess, time

class Stuck:
    def choose(self, view):
        pathlib.Path("ready").touch()
        ctypes.PyDLL(None).sleep(600)  # holds the GIL, so no thread can step in

class Parent:
    def __init__(self, fault=None):
        self.fault = fault
        subprocess.Popen(["sleep", "600"], start_new_session=fault is None)
        os.system("sleep 600 &")  # its parent is gone at once

    def choose(self, view):
        if self.fault == "exit":
            os._exit(1)
        if self.fault == "stuck":
            Stuck().choose(view)
        return view.legal_moves()[0]

class Breeder:
    def choose(self, view):
        while True:
            subprocess.Popen(["sleep", "600"], start_new_session=True)
            time.sleep(0.001)

class Detacher:
    def choose(self, view):
        if not pathlib.Path("ready").exists():
            subprocess.run("sleep 600 &", shell=True, start_new_session=True)
            pathlib.Path("ready").touch()
        return view.legal_moves()[0]
"""
# Dies at its exit, as soon as it has halted any process.
DIES_WHILE_HALTING = f"""
import os, pathlib, psutil, signal
from rummy_agents.arena import match

def halt_and_die(process):
    process.send_signal(signal.SIGSTOP)
    os.kill(os.getpid(), signal.SIGKILL)

match(["bots.py:Parent", "greedy"], matches=2, rules="{SHORT}")
pathlib.Path("children").write_text(" ".join(str(one.pid) for one in psutil.Process().children()))
for socket in psutil.Process().net_connections("unix"):
    os.dup(socket.fd)  # so that no child sees its input end, and leaves first
psutil.Process.suspend = halt_and_die
"""
# Holds a process in its start-up, before any of our code has run in it.
SITECUSTOMIZE = """
import os, pathlib, sys, time

if os.environ["HOLD"] in " ".join(sys.orig_argv):
    pathlib.Path("ready").touch()
    while not pathlib.Path("go").exists():
        time.sleep(0.01)
"""


def eventually(is_true):
    deadline = time.monotonic() + PATIENCE
    while not is_true() and time.monotonic() < deadline:
        time.sleep(0.02)
    return is_true()


def is_part_of_the_tests(process):
    """This process, or the tracker that Python keeps for it once it has had workers."""
    is_tracker = "resource_tracker" in str(process.info["cmdline"])
    return process.pid == os.getpid() or (is_tracker and process.info["ppid"] == os.getpid())


@pytest.fixture
def running(tmp_path, monkeypatch):
    """Lists the processes that the test has started: they work in its folder."""
    monkeypatch.chdir(tmp_path)
    Path("bots.py").write_text(BOTS)

    def find():
        found = psutil.process_iter(["cwd", "ppid", "cmdline"])
        here = (one for one in found if one.info["cwd"] == str(tmp_path))
        return [one for one in here if not is_part_of_the_tests(one)]

    yield find
    for process in find():
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


def start(*arguments, **environment):
    """Python as a terminal starts it: in a group of its own, and open to Ctrl-C."""
    with Path("errors").open("w") as errors:
        return subprocess.Popen(
            [sys.executable, *arguments],
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env=os.environ | environment,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )


def start_match(*arguments, **environment):
    return start("-m", "rummy_app", "match", *arguments, "--rules", SHORT, **environment)


def start_and_hold(held, agent):
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(SITECUSTOMIZE)
    path = os.pathsep.join(filter(None, [str(Path("site").absolute()), os.getenv("PYTHONPATH")]))
    command = start_match(agent, "random", "--workers", "2", HOLD=held, PYTHONPATH=path)
    assert eventually(Path("ready").exists)
    return command


def test_stopping_early_needs_no_other_program_and_leaves_nothing(running, monkeypatch):
    Path("sleep").symlink_to(shutil.which("sleep"))
    monkeypatch.setenv("PATH", str(Path.cwd()))
    result = match(["bots.py:Parent", "greedy"], until_decided=True, workers=2, rules=SHORT)
    assert result.verdict == "second" and not result.forfeits
    assert eventually(lambda: not running())


def test_workers_that_are_still_starting_do_not_outlive_a_kill(running):
    command = start_and_hold("popen_loky", "greedy")
    command.kill()
    Path("go").touch()
    assert eventually(lambda: not running())  # while the command is a zombie
    command.wait()


@pytest.mark.parametrize(("held", "agent"), [("popen_loky", "greedy"), ("serve", "bots.py:Parent")])
def test_ctrl_c_while_processes_start_prints_one_line(running, held, agent):
    command = start_and_hold(held, agent)
    os.killpg(command.pid, signal.SIGINT)
    Path("go").touch()
    assert command.wait(PATIENCE) == 130 and eventually(lambda: not running())
    lines = [line for line in Path("errors").read_text().splitlines() if "compiling" not in line]
    assert lines == ["rummy: interrupted"]


@pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning")
@pytest.mark.parametrize("bot", ["Parent", "Parent:fault=exit"])
def test_what_a_bot_starts_ends_with_the_match(running, bot):
    result = match([f"bots.py:{bot}", "greedy"], matches=2, rules=SHORT)
    assert {one.reason for one in result.forfeits} <= {"ended its process"}
    assert eventually(lambda: not running())


@pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning")
def test_a_bot_that_keeps_starting_processes_leaves_none_when_it_is_killed(running):
    result = match(["bots.py:Breeder", "greedy"], matches=6, rules=SHORT, seconds_per_move=0.05)
    assert result.forfeits
    assert eventually(lambda: not running())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")
@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_daemon_that_a_bot_starts_does_not_outlive_the_command(running, workers):
    command = start_match("bots.py:Detacher", "greedy", "--workers", workers, "--matches", "100000")
    assert eventually(Path("ready").exists)
    os.killpg(command.pid, signal.SIGINT)
    assert command.wait(PATIENCE) == 130
    assert eventually(lambda: not running())


def is_alive(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.skipif(sys.platform != "linux", reason="only there does a process outlast a match")
def test_a_kill_during_the_cleanup_leaves_no_process_halted(running):
    start("-c", DIES_WHILE_HALTING).wait(PATIENCE)
    children = list(map(int, Path("children").read_text().split()))
    assert children and eventually(lambda: not any(map(is_alive, children)))


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_bot_stuck_in_c_does_not_outlive_sigterm(running, workers):
    slow = ("--workers", workers, "--seconds-per-move", "600")
    command = start_match("bots.py:Parent:fault=stuck", "greedy", *slow)
    assert eventually(Path("ready").exists)
    command.terminate()
    command.wait()
    assert eventually(lambda: not running())


def test_a_worker_stuck_in_c_does_not_outlive_a_kill(running):
    imports = "from bots import Stuck; from rummy_agents.arena import match"
    command = start("-c", f"{imports}; match([Stuck(), 'greedy'], workers=2)")
    assert eventually(Path("ready").exists)
    command.kill()
    command.wait()
    assert eventually(lambda: not running())


def test_process_0_which_macos_lists_is_nobody_s_offspring(monkeypatch):
    monkeypatch.setattr(psutil, "pids", lambda: [0])
    monkeypatch.setattr(psutil, "Process", lambda pid: SimpleNamespace(children=lambda **_: []))
    assert watchdog.offspring(os.getpgid(0)) == []
