"""Windows refuses to replace a file that is open, and has its own error for a closed pipe."""

import subprocess
import sys
import threading

from playing import played
from rummy_env import Record, Rules, write_records
from rummy_env.inputs.files import write_atomically


def test_a_file_that_is_open_for_a_moment_is_replaced(tmp_path):
    (path := tmp_path / "best.onnx").write_bytes(b"old")
    threading.Timer(0.5, path.open("rb").close).start()
    write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


def test_a_reader_that_has_gone_is_no_error(tmp_path):
    write_records(tmp_path / "games.jsonl", [Record.of(played(Rules(), 0, moves=20))])
    command = [sys.executable, "-m", "rummy_app", "replay", tmp_path / "games.jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as replay:
        replay.stdout.close()
        assert b"error" not in replay.stderr.read().lower()
    assert replay.returncode == 0
