"""Tracing a network and drawing charts take far longer than a tiny run, so do each only once.

The results are kept in the folder `$QUICK_RUNS`, where a test's subprocesses find them too.
"""

import contextlib
import os
import pickle
from pathlib import Path

from onnx import numpy_helper

from rummy_env.inputs import write_atomically
from rummy_train.networks import export
from rummy_train.run import charts
from rummy_train.run.fingerprints import fingerprint


def _once(name, make):
    file = Path(os.environ["QUICK_RUNS"], name)
    if file.exists():
        return pickle.loads(file.read_bytes())
    made = make()
    with contextlib.suppress(OSError):  # a test may be imitating a full disk
        write_atomically(file, pickle.dumps(made))
    return made


def trace(network, card, anew=export.trace):
    """Once for each architecture. The exporter still checks each model against its network."""
    name = fingerprint([repr(card.encoding), network], with_weights=False)
    model, weights = _once(name, lambda: anew(network, card)), network.state_dict()
    for tensor in model.graph.initializer:
        if tensor.name in weights:
            tensor.CopyFrom(
                numpy_helper.from_array(weights[tensor.name].cpu().numpy(), tensor.name)
            )
    return model


def draw_charts(ladder, ratings, players, anew=charts.draw_charts):
    """Once for each number of players, for a single snapshot and for several."""
    name = f"charts-{players}-{len(ladder.steps) > 1}-{bool(ladder.exact)}"
    name += f"-{bool(ladder.strength)}-{bool(ladder.exploiters)}"
    return _once(name, lambda: anew(ladder, ratings, players))


def install(patch=setattr):
    patch(export, "trace", trace)
    patch(charts, "draw_charts", draw_charts)
