"""`Batch(device="cpu")`. tests/cuda puts the same questions to the GPU's path."""

import pytest

from rummy_env import Batch, IllegalMove, InputError, Rules, read_records

torch = pytest.importorskip("torch")
SHORT = Rules(target=60, max_deals=2, max_turns=10)


@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_tensors_have_the_values_of_arrays(dtype):
    from devices import play_side_by_side

    assert play_side_by_side(SHORT, "cpu", 6, 100, observation="history", dtype=dtype)


def test_steps_are_new_unless_out_is_given():
    batch = Batch(size=3, seed=0, device="cpu")
    first = batch.reset()
    kept = first.observation.clone()
    second = batch.step(first.action_mask.argmax(1).int())
    assert torch.equal(first.observation, kept)
    assert batch.step(second.action_mask.argmax(1), out=first) is first
    assert not torch.equal(first.observation, kept)
    with pytest.raises(InputError, match="out must be a Step"):
        batch.step(first.action_mask.argmax(1), out=Batch(size=3).reset())


@pytest.mark.parametrize("actions", [[0, 0, 400], [0, 0, -1], [0, 0], [0.0, 0.0, 0.0], [True] * 3])
def test_bad_actions_move_no_game(actions):
    batch = Batch(size=3, seed=0, device="cpu")
    batch.reset()
    before = list(batch.views())
    with pytest.raises(IllegalMove):
        batch.step(torch.tensor(actions))
    assert list(batch.views()) == before
    assert not batch.step(["draw"] * 3).action_mask[:, 0].any()


@pytest.mark.parametrize("device", ["tpu", "meta", "cuda:99", 3.5])
def test_a_device_that_cannot_play_is_refused(device):
    with pytest.raises(InputError, match=r"is not available here .*use 'cpu'"):
        Batch(size=2, device=device)


def test_games_in_tensors_are_recorded(tmp_path):
    batch = Batch(SHORT, 2, 0, device="cpu", record=tmp_path / "games.jsonl")
    step = batch.reset()
    while not (step.terminated | step.truncated).any():
        step = batch.step(step.action_mask.argmax(1))
    assert next(read_records(tmp_path / "games.jsonl")).game().over


def test_a_step_after_a_playout_pays_only_for_itself():
    batch = Batch(size=4, seed=0, reward="dense")
    batch.reset()
    batch.play_out(lambda view: view.legal_moves()[-1])
    assert not batch.step(["draw"] * 4).rewards.any()
