"""The engine against an independent referee, over random options and ways to play."""

import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from invariants import play_checked
from lockstep import play_in_lockstep
from playing import STYLES, any_rules

SEEDS = st.integers(0, 2**64 - 1)


@pytest.mark.parametrize("style", STYLES)
@settings(max_examples=40)
@given(rules=any_rules(), seed=SEEDS)
def test_engine_agrees_with_referee(style, rules, seed):
    assert play_in_lockstep(rules, seed, style, moves=250) > 0


@settings(max_examples=60)
@given(rules=any_rules(), seed=SEEDS, style=st.sampled_from(range(3)))
def test_invariants_hold(rules, seed, style):
    assert play_checked(rules, seed, style, moves=20_000) > 0  # deals finished


@pytest.mark.skipif("NUMBA_BOUNDSCHECK" in os.environ, reason="this is that run")
def test_again_with_bounds_checking():
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", __file__],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout
