"""The vector view stands in for `SyncVectorEnv`, and the ecosystem's wrappers take both views."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import rummy_agents
import rummy_env
from playing import some_legal
from rummy_agents import CompiledBot
from rummy_env import GymVectorEnv, InputError, Rules, compiled, read_records

ID = "rummy_env:Rummy500-v1"
SHORT = Rules(players=3, hand_size=4, rummy_call=True, target=60, max_deals=3, max_turns=20)


def assert_same(ours, theirs):
    *arrays, info = ours
    *their_arrays, their_info = theirs
    for one, other in zip(arrays, their_arrays, strict=True):
        assert np.array_equal(one, other) and one.dtype == other.dtype
    assert info.keys() == their_info.keys() and info["action_mask"].any(axis=1).all()
    for key in set(info) & {"action_mask", "seat", "illegal_action", "final_obs"}:
        assert np.array_equal(present := info[f"_{key}"], their_info[f"_{key}"])
        assert all(map(np.array_equal, info[key][present], their_info[key][present]))


@pytest.mark.filterwarnings("ignore:an illegal action")
@pytest.mark.parametrize("limit", [None, 7])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_vector_is_interchangeable_with_single_environments(mode, limit, tmp_path):
    settings = {"rules": SHORT, "opponents": ["random", "greedy"], "seat": "rotate"}
    settings |= {"reward": "dense", "episode": "deal", "max_episode_steps": limit}
    ours = gymnasium.make_vec(ID, 4, autoreset_mode=mode, record=tmp_path / "a", **settings)
    single = settings | {"record": tmp_path / "b"}
    theirs = SyncVectorEnv([lambda: gymnasium.make(ID, **single)] * 4, autoreset_mode=mode)

    def reset(seed=None, **options):
        assert_same(*(envs.reset(seed=seed, options=dict(options)) for envs in (ours, theirs)))
        assert ours.np_random_seed == theirs.np_random_seed

    reset(3)
    endings = 0
    for count in range(150):
        actions = np.array(some_legal(ours.call("action_masks"), count))
        actions[0] = 400 if count % 9 == 0 else actions[0]
        assert_same(step := ours.step(actions), theirs.step(actions))
        ended = step[2] | step[3]
        endings += ended.sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            with pytest.raises(gymnasium.error.ResetNeeded):
                ours.step(actions)
            reset(reset_mask=ended)
        if count == 40:
            reset([1, None, 2, None])
        if count == 60:
            reset(9, reset_mask=np.arange(4) < 2, position={"hands": [3, 3, 3], "pile": "2C"})
        if count == 80:
            for envs in (ours, theirs):
                envs.call("set_opponents", "expert")
    assert endings > 10
    assert list(read_records(tmp_path / "a")) == list(read_records(tmp_path / "b")) != []


@pytest.mark.filterwarnings("ignore:an illegal action")
def test_gymnasium_s_checker_and_wrappers_take_version_1():
    check_env(gymnasium.make(ID).unwrapped)
    wrappers = gymnasium.wrappers.vector
    envs = gymnasium.make_vec(ID, 3, episode="deal")
    envs = wrappers.RecordEpisodeStatistics(wrappers.NormalizeObservation(envs))
    info = envs.reset(seed=0)[1]
    while "episode" not in info:
        observations, *_, info = envs.step(info["action_mask"].argmax(axis=1))
    assert (observations % 1 != 0).any()


def test_the_classes_have_the_defaults_of_the_registered_environments():
    bot = Counting()
    for envs in (gymnasium.make_vec(ID, 2), rummy_env.GymVectorEnv(2, bot)):
        assert envs.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP
        assert envs.reset()[0].dtype == np.float32
    assert gymnasium.make(ID).reset()[0].dtype == rummy_env.GymEnv(bot).reset()[0].dtype


class Counting:
    def __init__(self):
        self.moves = 0

    def choose(self, view):
        self.moves += 1
        return view.legal_moves()[0]


def test_new_opponents_begin_with_the_next_episode():
    old, new = Counting(), Counting()
    env = gymnasium.make(ID, opponents=old, episode="deal")
    env.reset(seed=0)
    env.set_opponents(new)
    while not env.step(env.action_masks().argmax())[2]:
        pass
    assert (before := old.moves) and not new.moves
    env.reset()
    while not new.moves:
        env.step(env.action_masks().argmax())
    env.set_opponents("greedy")
    assert old.moves == before and len(env._versus.stepper.agents) == 2
    with pytest.raises(InputError, match="did you mean 'greedy'"):
        env.set_opponents("gredy")


@pytest.mark.parametrize("observation", rummy_env.OBSERVATIONS)
def test_every_environment_offers_float32(observation):
    def observed(dtype):
        settings = {"rules": SHORT, "episode": "deal", "observation": observation, "dtype": dtype}
        batch, aec = rummy_env.Batch(size=2, seed=0, **settings), rummy_env.env(**settings)
        step, single = batch.reset(), gymnasium.make(ID, **settings)
        while not batch.final_observations():
            step = batch.step(step.action_mask.argmax(axis=1), out=step)
        aec.reset(seed=0)
        found = [*step.observation, *next(iter(batch.final_observations().values()))]
        found += [single.reset(seed=0)[0], *(aec.observe(a)["observation"] for a in aec.agents)]
        assert all(map(batch.observation_space.contains, found))
        return [*found, batch.state(), aec.state(), single.state()]

    for small, wide in zip(observed("int8"), observed(np.float32), strict=True):
        assert (small.dtype, wide.dtype) == (np.int8, np.float32) and np.array_equal(small, wide)
    with pytest.raises(InputError, match="int8 or float32"):
        rummy_env.env(dtype="float64")


class Quick(CompiledBot):
    weights = (1,)

    @staticmethod
    @compiled.helper
    def move(view, key, weights):
        choice = compiled.pick(key, compiled.count_legal(view))
        return compiled.nth_legal(view, choice) if weights[0] else 400


@pytest.mark.parametrize("name", ["random", "greedy", "expert"])
def test_a_bot_moves_inside_the_step_as_it_does_when_asked(name):
    bot = rummy_agents.load(name, seed=2)

    class Asked(type(bot)):
        runs_own_code = False

        def compiled_for(self, rules):
            return None

    rules = {"players": 3, "target": 80, "max_turns": 20, "rummy_call": True}
    envs = [GymVectorEnv(4, one, rules, seat="rotate") for one in (bot, Asked(seed=2))]
    masks, _ = (env.reset(seed=0)[1]["action_mask"] for env in envs)
    for _ in range(200):
        (*ours, info), (*theirs, _) = (env.step(masks.argmax(axis=1)) for env in envs)
        assert all(map(np.array_equal, ours, theirs))
        masks = info["action_mask"]


def test_a_user_s_compiled_bot_moves_inside_the_step_and_is_checked():
    bot = Quick()
    bot._act = None  # so it cannot be asked
    GymVectorEnv(2, bot, seat=1).reset(seed=0)
    bot.weights = (0,)
    with pytest.raises(InputError, match="Quick moved illegally: game "):
        GymVectorEnv(2, bot, seat=1).reset(seed=0)
