"""All that can be proved of the CUDA path without a GPU: `make test-cuda`."""

import pytest

import stand_in_gpu
from rummy_train.device import rows


@pytest.fixture
def stand_in(monkeypatch):
    stand_in_gpu.install(monkeypatch.setattr)


@pytest.fixture
def all_rows(monkeypatch):
    monkeypatch.setattr(rows, "keeps_all_rows", lambda tensor: True)
