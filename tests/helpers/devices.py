"""Checks that games on a device go as numpy's do. A real GPU and its stand-in share them."""

import numpy as np
import torch

from rummy_env import Batch

PRESETS = ["classic", "family:players=4", "house", "pagat", "mini"]
TABLES = [*PRESETS, "pagat:partners=true,players=4", "classic:decks=2,players=8"]


def random_actions(masks, generator):
    return (masks * generator.integers(1, 127, masks.shape, np.int8)).argmax(axis=1)


def assert_same(tensors, arrays):
    for tensor, array in zip(tensors, arrays, strict=True):
        assert torch.equal(tensor.cpu(), torch.from_numpy(array))
        assert tensor.dtype == torch.from_numpy(array).dtype


def play_side_by_side(rules, device, size, steps, looks_every=25, **settings):
    """Return how many episodes ended."""
    usual, tried = (Batch(rules, size, 5, device=one, **settings) for one in (None, device))
    step, generator, endings = usual.reset(), np.random.default_rng(0), 0
    assert_same(tried.reset(), step)
    for count in range(steps):
        actions = random_actions(step.action_mask, generator)
        step = usual.step(actions)
        assert_same(tried.step(torch.as_tensor(actions, device=device)), step)
        ended = (step.terminated | step.truncated).sum()
        if count % looks_every == 0 or (ended and not endings):
            assert list(tried.views()[:16]) == list(usual.views()[:16])
            assert [v.history for v in tried.views()[:4]] == [v.history for v in usual.views()[:4]]
            finals, expected = tried.final_observations(), usual.final_observations()
            assert finals.keys() == expected.keys()
            assert_same([tried.state(), *finals.values()], [usual.state(), *expected.values()])
        endings += ended
    return endings
