"""Choosing a device, and what is set for it and for Ray. None of this needs a GPU or Ray."""

import ntpath
import os
import posixpath
from pathlib import Path
from unittest import mock

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from rummy_env import InputError
from rummy_train import SelfPlayGames, SelfPlayPPO, TrainConfig, train
from rummy_train.config.per_device import for_device
from rummy_train.failures import explained_failures
from rummy_train.interop.private_ray import private_ray_environment
from rummy_train.learn import replicas
from rummy_train.networks.architectures import build_network
from rummy_train.run import launch, machine, memory, processes
from rummy_train.run.machine import check_a_gpu_each, pick_device, repeatable, shared_device

GB = 1 << 30


def test_auto_passes_over_a_gpu_that_does_not_work(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "eye", mock.Mock(side_effect=RuntimeError("no kernel image\nmore")))
    with pytest.warns(UserWarning, match=r"on the CPU, because .*'cuda'.*\(no kernel image\)"):
        assert pick_device(TrainConfig().machine).type == "cpu"


def test_a_device_that_cannot_run_soap_needs_adam(monkeypatch):
    monkeypatch.setattr(torch.linalg, "qr", mock.Mock(side_effect=NotImplementedError))
    with pytest.raises(InputError, match=r'set ppo\.optimizer = "adam"'):
        pick_device(TrainConfig(device="cpu").machine)
    assert pick_device(TrainConfig(device="cpu", ppo={"optimizer": "adam"}).machine).type == "cpu"


def test_the_advice_for_mps_names_the_fallback(monkeypatch):
    monkeypatch.setattr(torch, "eye", mock.Mock(return_value=torch.eye(2)))
    monkeypatch.setattr(torch.linalg, "qr", mock.Mock(side_effect=NotImplementedError))
    with pytest.raises(
        InputError, match=r"set PYTORCH_ENABLE_MPS_FALLBACK=1 before Python starts$"
    ):
        pick_device(TrainConfig(device="mps").machine)


def test_a_run_on_mps_turns_the_fallback_on_itself(tiny, monkeypatch):
    monkeypatch.setattr(launch, "lead", lambda *_: os.environ.get("PYTORCH_ENABLE_MPS_FALLBACK"))
    with mock.patch.dict(os.environ):
        os.environ.pop("PYTORCH_ENABLE_MPS_FALLBACK", None)
        assert [train(tiny, device=device) for device in ("cpu", "mps")] == [None, "1"]


class WithoutWhatMpsRefuses(TorchDispatchMode):
    """The fallback covers missing operations, but not missing types."""

    def __torch_dispatch__(self, operation, types, arguments=(), keywords=None):
        result = operation(*arguments, **keywords or {})
        kind = getattr(result, "dtype", None)
        # The games stay on the CPU, and hand their rewards over in float32.
        assert kind != torch.float64 or "lift_fresh" in str(operation), operation
        assert kind != torch.int64 or "scatter_reduce" not in str(operation)
        return result


def test_learning_uses_no_type_that_mps_refuses():
    config = TrainConfig()
    network = build_network(config.network, config.model_card.encoding)
    settings = {"n_steps": 8, "batch_size": 16, "precision": "float32", "look_ahead": 0.5}
    learner = SelfPlayPPO(network, SelfPlayGames(size=4), seed=0, **settings)
    with WithoutWhatMpsRefuses():
        learner.learn(32)


@pytest.mark.parametrize(
    ("allowed", "threads", "expected"),
    [("", 0, 4), ("1", 0, 1), ("6,1", 0, 6), ("64", 0, 8), ("1", 3, 3)],
)
def test_threads_keep_within_omp_num_threads(monkeypatch, allowed, threads, expected):
    monkeypatch.setenv("OMP_NUM_THREADS", allowed)
    monkeypatch.setattr(machine, "cpu_count", lambda: 8)
    assert machine.count_threads(TrainConfig(threads=threads).machine) == expected


def test_a_run_resumes_on_the_other_device_with_the_counts_that_suit_it(tiny):
    counts = {"env": {"games": {"cpu": 16, "gpu": 32}}, "steps": 256}
    train(tiny, "run", quiet=True, **counts)
    saved = torch.load("run/checkpoints/state.pt")
    saved["settings"]["env.games"] = 32
    with pytest.MonkeyPatch.context() as on_a_gpu:
        on_a_gpu.setattr(torch.serialization, "location_tag", lambda storage: "cuda:0")
        torch.save(saved | {"is_on_gpu": True}, "run/checkpoints/state.pt")
    assert train(out="run", resume=True, quiet=True, steps=384).steps == 384
    assert "env.games,32,16" in Path("run/changes.csv").read_text()
    stored = TrainConfig.load("run/config.toml")
    assert [for_device(stored, is_gpu).env.games for is_gpu in (False, True)] == [16, 32]


@pytest.mark.parametrize(("name", "most"), [("auto", 2), ("cuda", 2), ("cuda:1", 1), ("mps", 1)])
def test_each_process_needs_a_gpu_of_its_own(monkeypatch, name, most):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    config, device = TrainConfig(device=name), torch.device(name.replace("auto", "cuda"))
    assert processes.count_processes("auto", config.machine) == most
    check_a_gpu_each(name, device, most)
    with pytest.raises(InputError, match=f"use --processes {most}, or --device cpu"):
        check_a_gpu_each(name, device, most + 1)


def test_too_many_processes_are_refused_before_anything_is_written(refused, tiny, monkeypatch):
    monkeypatch.setattr(machine, "pick_device", lambda config: torch.device("cuda"))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert "2 processes need a GPU each" in refused("train", tiny, "--out", "run", "--processes", 2)
    assert not Path("run").exists()


def test_all_take_the_cpu_if_one_process_has_no_gpu(monkeypatch):
    monkeypatch.setattr(machine, "pick_device", lambda config: torch.device("cuda"))
    monkeypatch.setattr(replicas, "gather", lambda kind: [kind, kind, "cpu"])
    with pytest.warns(UserWarning, match="process 2 has no GPU"):
        assert shared_device(TrainConfig().machine).type == "cpu"


@pytest.mark.parametrize(
    ("raised", "said"),
    [
        ("[pair.cc:534] Connection closed by peer [127.0.0.1]:1", "another process of this run"),
        ("NCCL error: invalid usage\nLast error:\nDuplicate GPU detected", r"\(NCCL .* Duplicate"),
        ("Timed out waiting 1800000ms for recv operation", r"not communicate \(Timed out"),
        ("CUDA out of memory", "^out of memory: free some"),
    ],
)
def test_a_failed_exchange_is_reported_as_what_it_is(monkeypatch, raised, said):
    monkeypatch.setattr(replicas, "count", lambda: 2)
    monkeypatch.setattr(replicas.dist, "all_reduce", mock.Mock(side_effect=RuntimeError(raised)))
    with (
        pytest.raises(InputError, match=said),
        explained_failures(Path("run"), TrainConfig().dotted()),
    ):
        replicas.average_gradients(list(torch.nn.Linear(1, 1).parameters()))


@pytest.mark.parametrize(
    ("own", "files", "count"),
    [
        ("0::/", {"memory.max": "max", "memory.current": GB}, 16),
        ("0::/", {"memory.max": 4 * GB, "memory.current": GB}, 3),
        (
            "0::/job/step",
            {
                "job/memory.max": 4 * GB,
                "job/memory.current": 4 * GB,
                "job/memory.stat": f"anon {2 * GB}\nactive_file {GB}\ninactive_file {GB}",
                "job/step/memory.max": "max",
            },
            2,
        ),
        (
            "5:cpu:/other\n4:memory:/docker/hidden",
            {"memory/memory.limit_in_bytes": 2 * GB, "memory/memory.usage_in_bytes": 2 * GB},
            1,
        ),
    ],
)
def test_a_container_s_memory_limits_the_processes(tmp_path, monkeypatch, own, files, count):
    for name, text in (files | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(memory, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: mock.Mock(available=512 * GB))
    monkeypatch.setattr(processes, "cpu_count", lambda: 64)
    assert processes.count_processes("auto", TrainConfig(device="cpu").machine) == count


@pytest.mark.parametrize("steps", [0, 1])
def test_only_a_budget_in_steps_asks_a_gpu_to_repeat(steps):
    config = TrainConfig(steps=steps, device="cpu").machine
    with mock.patch.dict(os.environ):
        os.environ.pop("CUBLAS_WORKSPACE_CONFIG", None)
        pick_device(config)
        assert ("CUBLAS_WORKSPACE_CONFIG" in os.environ) == bool(steps)
    with repeatable(config, torch.device("cuda")):
        assert torch.are_deterministic_algorithms_enabled() == bool(steps)
    assert not torch.are_deterministic_algorithms_enabled()


@pytest.mark.parametrize("paths", [posixpath, ntpath])
def test_ray_finds_the_private_home_on_every_system(paths):
    with private_ray_environment():
        assert Path(paths.expanduser("~"), "ray_bootstrap_config.yaml").is_file()
