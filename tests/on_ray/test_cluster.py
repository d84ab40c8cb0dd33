"""Tournaments on a two-node Ray cluster on this machine."""

import shutil
import socket

import pytest

from entries import write_entries
from paths import DATA
from rummy_agents.arena import stored_records, tournament
from rummy_agents.arena.play import ray_runner
from rummy_agents.arena.play.store import Store
from rummy_train.interop.private_ray import private_ray_environment
from standings import without_times


@pytest.fixture(scope="module", autouse=True)
def private():
    with private_ray_environment():
        yield


@pytest.fixture
def cluster():
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "object_store_memory": 100 << 20}
    cluster = Cluster(True, head_node_args=node | {"include_dashboard": False})
    try:
        cluster.add_node(**node)
        assert cluster.address.startswith("127.0.0.1:")
        yield cluster
    finally:
        cluster.shutdown()


def games(folder):
    return sorted(
        (record.agents, record.seed, record.moves) for _, record in stored_records(folder)
    )


def test_workers_need_no_shared_disk_and_give_the_same_results(cluster, tmp_path, monkeypatch):
    files = tmp_path / "files"
    files.mkdir()
    shutil.copy(DATA / "run-v1/best.onnx", files)
    (files / "way.py").write_text("import random\npick = random.choice")
    (files / "w.json").write_text("{}")
    bot = "import way\nclass Bot:\n    def choose(self, view): return way.pick(view.legal_moves())"
    bot += "\nopen('w.json').close()"
    (files / "bot.py").write_text(bot)
    agents = ["greedy", f"{files}/best.onnx", f"{files}/bot.py:Bot"]
    settings = {"matches": 40, "seed": 0, "rules": {"target": 60, "max_deals": 2}}
    with pytest.warns(UserWarning, match="other rules"):
        here = tournament(agents, tmp_path / "here", **settings)

    pack = ray_runner.with_its_files

    def pack_then_delete(recipe):
        packed = pack(recipe)
        shutil.rmtree(files)  # the driver has read them, and no worker can
        return packed

    monkeypatch.setattr(ray_runner, "with_its_files", pack_then_delete)
    with pytest.warns(UserWarning, match="other rules"):
        there = tournament(agents, tmp_path / "there", ray=cluster.address, **settings)
    assert not files.exists()
    assert without_times(there) == without_times(here) and not there.forfeits
    assert games(tmp_path / "there") == games(tmp_path / "here")


def test_a_budget_with_a_program_and_a_retirement_goes_alike(cluster, tmp_path, monkeypatch):
    write_entries(files := tmp_path / "class", "crash.py", "stateful.py")
    program = "import json\nwhile True: print(json.loads(input())['legal_moves'][0])"
    (files / "program.py").write_text(program)
    agents, settings = (
        [files, "greedy", "random"],
        {"budget": 40, "seed": 0, "rules": {"max_deals": 1, "target": 9}},
    )
    with pytest.warns(UserWarning, match="crash.py was retired"):
        here = tournament(agents, **settings)

    run = ray_runner.RayRunner.__call__
    monkeypatch.setattr(
        ray_runner.RayRunner, "__call__", lambda *a: shutil.rmtree(files, True) or run(*a)
    )
    with pytest.warns(UserWarning, match="crash.py was retired"):
        there = tournament(agents, ray=cluster.address, **settings)
    assert without_times(there) == without_times(here) and len(there.agents) == 4


def test_a_node_killed_midway_costs_only_a_retry(cluster, monkeypatch):
    agents, settings = ["search:samples=12", "greedy"], {"matches": 240}
    expected, add, stored = tournament(agents, **settings), Store.add, []

    def add_then_kill(*arguments):
        import ray

        stored.append(add(*arguments))
        if len(stored) == 12:
            assert ray.cluster_resources()["CPU"] == 2
            cluster.remove_node(*cluster.worker_nodes, allow_graceful=False)

    monkeypatch.setattr(Store, "add", add_then_kill)
    found = tournament(agents, ray=cluster.address, **settings)
    assert without_times(found) == without_times(expected)
    assert len(stored) == 30 and not cluster.worker_nodes


def test_an_unreachable_cluster_is_a_clear_error(refused):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        assert "no Ray cluster answers" in refused("tournament", "baselines", "--ray", address)
    assert "HOST:PORT or auto" in refused("tournament", "baselines", "--ray", "local")
