"""Objects that behave differently get different digests, and the same ones get the same."""

import functools
import os
import subprocess
import sys
import threading

import numpy as np
import pytest
import torch
from stable_baselines3.common.callbacks import (
    CallbackList,
    CheckpointCallback,
    ConvertCallback,
    EveryNTimesteps,
)

import rummy_agents
from rummy_train import TrainConfig
from rummy_train.run.fingerprints import fingerprint, fingerprints

SCRIPT = """
import torch
from rummy_train.run.fingerprints import fingerprint

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer, self.names = torch.nn.Linear(2, 2), {"a", "b", "c", "d"}

    def forward(self, x):
        return self.layer(x) if x in {"e", "f", "g"} else x

print(fingerprint(Net(), with_weights=False))
"""


def defined(source):
    exec(source, names := {"__name__": "mine"})
    return names["it"]


def scaled(weight):
    return lambda x: weight * x


class Bot:
    def __init__(self, depth):
        self.depth, self.lock, self.itself = depth, threading.Lock(), self

    def choose(self, view):
        return view.legal_moves()[self.depth]


MAKERS = {
    "constant": lambda n: defined(f"it = lambda x: {n} * x"),
    "global": lambda n: defined(f"weight = {n}\nit = lambda xs: [weight * x for x in xs]"),
    "default": lambda n: defined(f"it = lambda x, weight={n}: weight * x"),
    "helper": lambda n: defined(f"def helper(): return {n}\nit = lambda: helper()"),
    "class": lambda n: defined(f"class It:\n @property\n def depth(_): return {n}\nit = It()"),
    "closure": scaled,
    "partial": lambda n: functools.partial(scaled, n),
    "array": lambda n: scaled(np.full(2000, n)),
    "ufunc": lambda n: scaled([np.sin, np.cos][n]),
    "tensor": lambda n: scaled(torch.full([3], n)),
    "attribute": Bot,
    "method": lambda n: Bot(n).choose,
    "network": lambda n: rummy_agents.load(f"level{n + 1}"),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_only_equals_are_alike(make):
    assert fingerprint(make(0)) == fingerprint(make(0)) != fingerprint(make(1))


def test_a_network_is_known_by_its_layers_and_not_by_its_first_weights():
    layers = [torch.nn.ReLU(), torch.nn.ReLU().eval(), torch.nn.Tanh()]
    networks = [torch.nn.Sequential(torch.nn.Linear(2, 2), layer) for layer in layers]
    first, second, third = (fingerprint(one, with_weights=False) for one in networks)
    assert first == second != third


def test_objects_in_a_set_that_they_refer_to_are_read_once():
    bots = {Bot(depth) for depth in range(5)}
    for bot in bots:
        bot.others = bots
    assert fingerprint(bots) == fingerprint(bots)


def test_only_a_user_s_own_callbacks_count_however_they_are_nested():
    def counted(callback):
        return fingerprints(TrainConfig(), [callback])

    def goes_on(variables, _):
        return True

    mine = ConvertCallback(goes_on)
    assert counted(CheckpointCallback(1, "saved")) == {}
    assert counted(mine) == counted(CallbackList([EveryNTimesteps(5, mine)])) != {}
    assert counted(mine) != counted(ConvertCallback(lambda *_: False))


def test_another_process_and_other_line_numbers_make_no_difference(capsys):
    exec(SCRIPT, {"__name__": "__main__"})
    command = [sys.executable, "-c", "\n" + SCRIPT]
    other_order = {"PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"}
    found = subprocess.check_output(command, env=os.environ | other_order, text=True)
    assert found == capsys.readouterr().out
