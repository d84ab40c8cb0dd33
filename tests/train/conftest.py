import copy

import pytest

from rummy_train.networks import export
from tiny_run import TINY

_TRACED = {}


@pytest.fixture(autouse=True)
def each_network_is_traced_once(monkeypatch):
    """Tracing takes seconds, and most runs here begin with the very same built-in network."""

    def trace(network, card, anew=export.trace):
        if card.network is None:
            return anew(network, card)
        key = card.to_json(), *(one.numpy().tobytes() for one in network.state_dict().values())
        if key not in _TRACED:
            _TRACED[key] = anew(network, card)
        return copy.deepcopy(_TRACED[key])

    monkeypatch.setattr(export, "trace", trace)


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """A tiny config, in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.toml").write_text(TINY)
    return tmp_path / "tiny.toml"
