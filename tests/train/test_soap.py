"""The optimiser."""

import pytest
import torch

from rummy_train.learn.soap import Soap


@pytest.mark.parametrize("shape", [(8, 6), (8, 200), (8, 3, 2)])
def test_soap_beats_adam_where_the_curvature_is_rotated(shape):
    torch.manual_seed(0)
    skew = torch.logspace(0, -2, 8).diag() @ torch.linalg.qr(torch.randn(8, 8)).Q
    target, losses = torch.randn(shape), []
    for make in (Soap, torch.optim.Adam):
        weights = torch.zeros(shape, requires_grad=True)
        optimizer = make([weights], 0.02)
        optimizer.param_groups[0]["weight_decay"] = 0
        for _ in range(250):
            optimizer.zero_grad()
            loss = (skew @ (weights - target).flatten(1)).square().mean()
            loss.backward()
            optimizer.step()
        losses.append(loss.item())
    assert losses[0] < losses[1] / 3
