"""One network in several processes, on loopback only."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from paths import ROOT
from rummy_env import InputError
from rummy_train import train

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and a namespace")

PATIENCE = 240  # seconds; only a failure waits for it
NODE = """
import os, torch
from pathlib import Path
import quick_runs, rummy_train
from rummy_train.learn import replicas

def keep(*parts, follow_leader=replicas.follow_leader):
    # This process's own network and optimiser, before it takes the leader's.
    torch.save([part.state_dict() for part in parts], "../replica.pt")
    follow_leader(*parts)

replicas.follow_leader = keep
quick_runs.install()
os.makedirs(folder := f"node-{os.environ['RANK']}/disk"), os.chdir(folder)  # they share no files
result = rummy_train.train("../../tiny.toml", "run", quiet=True, steps=512)
Path("../steps.txt").write_text(str(result.steps))
threads = [name.read_text() for name in Path("/proc/self/task").glob("*/comm")]
Path("../threads.txt").write_text("".join(threads))
"""


def test_a_follower_seats_a_callback_s_opponents_and_its_death_stops_a_run_that_resumes(tiny):
    def rival(view):
        if os.environ["RANK"] == "1" and Path("run/checkpoints/state.pt").exists():
            signal.raise_signal(signal.SIGKILL)
        return view.legal_moves()[0]

    def change(variables, _):
        variables["self"].get_env().set_opponents(rival)
        return True

    rules = {"target": 30, "max_turns": 4, "max_deals": 2}
    with pytest.raises(InputError) as failure:
        train(tiny, "run", quiet=True, processes=2, rules=rules, callback=change)
    error = str(failure.value)
    assert "another process of this run has ended" in error and "--resume --out run" in error
    steps = torch.load("run/checkpoints/state.pt")["steps"]
    assert steps % 256 == 0  # each brings 128 decisions to an update
    assert train(out="run", resume=True, quiet=True, steps=steps + 128).steps == steps + 128


def test_two_launchers_as_two_nodes_keep_their_replicas_identical(tiny):
    Path("node.py").write_text(NODE)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = f"{sys.executable} -m torch.distributed.run --nnodes 2"
    launch += f" --master-addr 127.0.0.1 --master-port {port}"
    both = f"{launch} --node-rank 1 node.py & {launch} --node-rank 0 node.py && wait $!"
    done = subprocess.run(
        [ROOT / "tests/on_ray/isolated.sh", "bash", "-c", both],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert Path("node-0/disk/run/best.onnx").exists() and not os.listdir("node-1/disk")  # noqa: PTH208
    first, second = (torch.load(f"node-{rank}/replica.pt") for rank in range(2))
    assert first[1]["state"], "the optimiser has no state"
    torch.testing.assert_close(first[0], second[0], rtol=0, atol=0)
    torch.testing.assert_close(first[1]["state"], second[1]["state"], rtol=0, atol=0)
    for rank in range(2):
        assert Path(f"node-{rank}/steps.txt").read_text() == "512"
        # A thread of gloo's that is left can abort Python as it exits.
        assert "gloo" not in Path(f"node-{rank}/threads.txt").read_text()
