"""Functions, bots with state and programs as a run's opponents."""

import shlex
import sys

from entries import write_entries
from rummy_train import TrainConfig, train
from tiny_run import TINY

PROGRAM = "import json\nfor line in open(0): print(json.loads(line)['legal_moves'][0], flush=True)"


def test_any_kind_of_agent_can_be_an_opponent(tmp_path):
    write_entries(tmp_path, "stateful.py")
    (tmp_path / "tiny.toml").write_text(TINY)
    seats = set()

    def first(view):
        seats.add(view.seat)
        return view.legal_moves()[0]

    program = "exec:" + shlex.join([sys.executable, "-c", PROGRAM])
    opponents = dict.fromkeys([first, str(tmp_path / "stateful.py"), program], 1)
    config = TrainConfig.load(tmp_path / "tiny.toml", opponents=opponents, steps=256)
    assert train(config, tmp_path / "run", quiet=True).finished and seats == {0, 1}
