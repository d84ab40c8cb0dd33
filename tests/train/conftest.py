import copy

import pytest
from onnx import numpy_helper

from rummy_train.networks import export
from rummy_train.run import charts
from rummy_train.run.fingerprints import fingerprint
from tiny_run import TINY

_TRACED, _DRAWN = {}, {}


@pytest.fixture(autouse=True)
def each_architecture_is_traced_once(monkeypatch):
    """Tracing takes seconds. The exporter still checks each model against its network."""

    def trace(network, card, anew=export.trace):
        key = card.encoding, fingerprint(network, with_weights=False)
        if key not in _TRACED:
            _TRACED[key] = anew(network, card)
        model, weights = copy.deepcopy(_TRACED[key]), network.state_dict()
        for tensor in model.graph.initializer:
            if tensor.name in weights:
                tensor.CopyFrom(numpy_helper.from_array(weights[tensor.name].numpy(), tensor.name))
        return model

    monkeypatch.setattr(export, "trace", trace)


@pytest.fixture(autouse=True)
def each_shape_of_chart_is_drawn_once(monkeypatch):
    """Drawing takes longer than a tiny run."""

    def draw(ladder, ratings, players, anew=charts.draw_charts):
        key = min(len(ladder.steps), 2), players
        if key not in _DRAWN:
            _DRAWN[key] = anew(ladder, ratings, players)
        return _DRAWN[key]

    monkeypatch.setattr(charts, "draw_charts", draw)


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """A tiny config, in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.toml").write_text(TINY)
    return tmp_path / "tiny.toml"
