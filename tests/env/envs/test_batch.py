"""`Batch`, and its agreement with single environments."""

import copy
import multiprocessing
import pickle

import numpy as np
import pytest

import rummy_env
from playing import some_legal
from rummy_env import Batch, IllegalMove, InputError, Rules
from rummy_env.sim import Task

RULES = Rules(players=3, hand_size=4, rummy_call=True, target=60, max_deals=2, max_turns=20)


@pytest.mark.parametrize(
    "settings",
    [{"reward": "dense", "observation": "meld_aware"}, {"episode": "deal"}, {"reward": "points"}],
    ids=str,
)
def test_batch_agrees_with_single_environments(settings):
    batch = Batch(RULES, size=5, seed=list(range(40, 45)), **settings)
    envs = [rummy_env.env(RULES, **settings) for _ in range(5)]
    for row, env in enumerate(envs):
        env.reset(seed=40 + row)
    step, endings = batch.reset(), 0
    for count in range(300):
        actions = some_legal(step.action_mask, count)
        for row, env in enumerate(envs):
            seen = env.last()[0]
            assert env.agent_selection == f"player_{step.to_move[row]}"
            assert np.array_equal(seen["observation"], step.observation[row])
            assert np.array_equal(seen["action_mask"], step.action_mask[row])
            env.step(actions[row])
        step = batch.step(actions)
        for row, env in enumerate(envs):
            assert list(env.rewards.values()) == step.rewards[row].tolist()
            assert env.last()[2:4] == (step.terminated[row], step.truncated[row])
            if any(env.last()[2:4]):
                finals = [env.observe(agent)["observation"] for agent in env.agents]
                assert np.array_equal(batch.final_observations()[row], finals)
                env.reset()
                endings += 1
    assert endings > 10


def run(batch, step, steps=150):
    trace = []
    for count in range(steps):
        step = batch.step(some_legal(step.action_mask, count))
        trace.append(pickle.dumps(step))
    return trace


def test_results_are_never_overwritten_unless_buffers_are_given():
    batch = Batch(size=4, seed=0, reward="dense")
    first = batch.step(batch.reset().action_mask.argmax(1))
    kept, views = copy.deepcopy(first), batch.views()
    hands = [view.hand for view in views]
    step = first
    for _ in range(4):
        step = batch.step(step.action_mask.argmax(1))
        assert all(map(np.array_equal, first, kept))
    assert [view.hand for view in views] == hands
    expected = copy.deepcopy(batch).step(actions := step.action_mask.argmax(1))
    assert batch.step(actions, out=first).observation is first.observation
    assert all(map(np.array_equal, first, expected))
    with pytest.raises(InputError, match="out must be a Step"):
        batch.step(first.action_mask.argmax(1), out=Batch(size=3).reset())


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("actions", [[0, 0, 400], [0, 0, -1], np.array([0, 0, 2**40]), [0, 0], 0])
def test_one_illegal_action_moves_no_game(threads, actions):
    batch = Batch(size=3, seed=0, threads=threads)
    batch.reset()
    before = list(batch.views())
    with pytest.raises(IllegalMove):
        batch.step(actions)
    assert list(batch.views()) == before


def test_copies_and_reseeding():
    batch = Batch(RULES, size=4, seed=1)
    step = batch.reset()
    twins = [copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))]
    trace = run(batch, step)
    assert all(run(twin, step) == trace for twin in twins)
    assert run(batch, batch.reset(seed=1)) == trace
    assert run(batch, batch.reset()) != trace


def test_views_can_be_split_by_a_mask():
    batch = Batch(size=4, seed=0)
    batch.reset()
    views = batch.views()
    assert (
        list(views[np.array([False, True, False, True])])
        == list(views[1::2])
        == [views[1], views[3]]
    )


def threaded_trace(threads):
    batch = Batch(RULES, size=7, seed=1, threads=threads)
    return run(batch, batch.reset())


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_change_nothing_and_survive_a_fork():
    expected = threaded_trace(1)
    assert threaded_trace(3) == expected
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(threaded_trace, (3,)).get(timeout=60) == expected


def test_batches_with_nearby_seeds_share_no_game():
    batches = [Batch(size=64, seed=seed) for seed in range(4)]
    for batch in batches:
        batch.reset()
    assert len({batch.game(row).seed for batch in batches for row in range(64)}) == 256


def test_seats_that_are_not_to_move_observe_the_extension_too():
    task = Task(Rules(max_turns=1), "deal", extended=True)
    env, batch = rummy_env.env(task), Batch(task, size=1, seed=0)
    env.reset(seed=0)
    assert env.observe("player_1")["observation"] in task.observation_space()
    step = batch.reset()
    while not step.terminated[0]:
        step = batch.step(step.action_mask.argmax(axis=1))
    assert all(seen in task.observation_space() for seen in batch.final_observations()[0])
