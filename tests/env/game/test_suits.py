"""Permuting suits gives what the game with those suits would have given."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rummy_env import Batch, InputError, permute_suits
from rummy_env.compiled import CARDS, show_to_mover
from rummy_env.engine.jit import kernel
from rummy_env.sim import Task

# These describe one best way to table the hand, and a tie between two goes by suit.
TIED = ("can_table", "leftover", "cards_left", "table_points", "take_")


@kernel
def _show(games):
    show_to_mover(games[0])


def dealt_with(suits, task, seed):
    """A batch of one game, whose cards have been renamed just after the deal."""
    batch = Batch(task, 1, seed)
    batch.reset()
    games = batch._stepper.games.records
    cards = np.array([13 * suit + rank for suit in suits for rank in range(13)] + [CARDS] * 4)
    games["stock"][0] = cards[games["stock"][0]]
    games["seen"]["pile"][0, 0] = cards[games["seen"]["pile"][0, 0]]
    for hands in (games["held"][0], games["twins"][0]):
        for seat, hand in enumerate(hands.tolist()):
            held = (1 << int(cards[card]) for card in range(CARDS) if hand >> card & 1)
            hands[seat] = sum(held) | hand >> CARDS << CARDS
    _show(games)
    return batch


@settings(max_examples=25)
@given(
    st.permutations(range(4)),
    st.sampled_from(["classic", "classic:jokers=4,hand_size=20", "pagat:players=5"]),
    st.integers(0, 1000),
)
def test_a_permuted_game_is_a_game(suits, rules, seed):
    task = Task(rules, "deal", observation="history")
    plain, renamed = dealt_with(range(4), task, seed), dealt_with(suits, task, seed)
    step, other, generator = plain.observe(), renamed.observe(), np.random.default_rng(seed)
    while not step.terminated[0]:
        actions = generator.choice(step.action_mask[0].nonzero()[0], 1)
        observations, masks, moves = permute_suits(suits, task.encoding, *step[:2], actions)
        assert np.array_equal(masks, other.action_mask)
        for name, place in task.encoding.layout.items():
            is_same = np.array_equal(observations[:, place], other.observation[:, place])
            assert is_same or name.startswith(TIED), name
        step, other = plain.step(actions), renamed.step(moves)
    assert np.array_equal(step.rewards, other.rewards)


def test_tensors_are_permuted_as_arrays_are():
    torch = pytest.importorskip("torch")
    task = Task("pagat", observation="history")
    batch = Batch(task, 8, 0)
    step = batch.reset()
    for _ in range(20):
        step = batch.step(actions := step.action_mask.argmax(1))
    arrays = step.observation, step.action_mask, actions
    found = permute_suits([2, 0, 3, 1], task.encoding, *map(torch.tensor, arrays))
    assert all(map(np.array_equal, found, permute_suits([2, 0, 3, 1], task.encoding, *arrays)))


def test_what_is_no_permutation_or_another_encoding_is_refused():
    step = Batch(size=1).reset()
    with pytest.raises(InputError, match="in some order"):
        permute_suits([0, 0, 1, 2], Task().encoding, *step[:2], step.to_move)
    with pytest.raises(InputError, match="this encoding has"):
        permute_suits([0, 1, 2, 3], Task("pagat").encoding, *step[:2], step.to_move)
