"""Every kernel compiles to a GPU's machine code, and takes the arguments that it is given."""

from types import SimpleNamespace

import pytest
from numba import cuda as numba_cuda
from numba.cuda import api, codegen, dispatcher

import rummy_agents
import stand_in_gpu
from paths import ROOT
from rummy_env.engine import cuda, jit, kernels, step
from rummy_train import SelfPlayGames

HOPPER = (9, 0)
BOTS = ["random", "greedy", "expert", f"{ROOT}/agents/examples/compiled_bot.py:Quick"]


def launches():
    """Each kernel that training games launch, with its arguments."""
    launched = {}
    with pytest.MonkeyPatch.context() as patch:
        stand_in_gpu.install(
            patch.setattr, lambda kernel, _, __, *given: launched.setdefault(kernel, given)
        )
        opponents = dict.fromkeys(map(rummy_agents.load, BOTS), 1)
        games = SelfPlayGames("pagat", 8, opponents, observation="history")
        moves = games.look(8)
        games.stepper.observe()
        games.step(moves["games"], games.sample(moves["games"], moves["masks"], moves["masks"]))
    return launched


@pytest.fixture
def without_a_driver(monkeypatch):
    """numba-cuda asks the driver only for the GPU's generation, and to own a pointer."""
    device = SimpleNamespace(compute_capability=HOPPER)
    for module in (dispatcher, numba_cuda):
        monkeypatch.setattr(module, "get_current_device", lambda: device)
    monkeypatch.setattr(codegen.CUDACodeLibrary, "_ensure_cc", lambda *_: HOPPER)
    monkeypatch.setattr(api, "current_context", lambda: None)
    unchecked = api.from_cuda_array_interface.__wrapped__
    monkeypatch.setattr(numba_cuda, "from_cuda_array_interface", unchecked)


def test_every_kernel_compiles(without_a_driver):
    launched = launches()
    parallel = {
        kernel.py_func.__code__
        for kernel in (*vars(kernels).values(), *vars(step).values())
        if hasattr(kernel, "is_rummy_kernel") and "in_any_order" in kernel.py_func.__code__.co_names
    }
    assert {kernel.py_func.__code__ for kernel in launched} == parallel
    assert len(launched) == len(parallel) + len(BOTS)
    for kernel, given in launched.items():
        arguments, compiled = cuda.as_arrays(given, cuda._device_array), cuda.on_gpu(kernel)
        kinds = tuple(map(compiled.typeof_pyval, arguments))
        built = dispatcher._Kernel(compiled.py_func, kinds, **compiled.targetoptions)
        assert built.library.get_cubin(HOPPER).code.startswith(b"\x7fELF"), kernel
        for kind, argument in zip(kinds, arguments, strict=True):
            built._prepare_args(kind, argument, 0, [], [])


def test_kernels_are_cached_on_disk_under_the_hash_of_their_sources():
    greedy, expert = (rummy_agents.load(name).move for name in ("greedy", "expert"))
    some = step.advance, *(jit.specialised(step.advance, bot_move=one) for one in (greedy, expert))
    names = {cuda.on_gpu(kernel)._cache._impl.filename_base for kernel in some}
    assert len(names) == 3 and all(step.advance.py_func.__qualname__ in name for name in names)
