"""What Ray adds to a job, on a private cluster of one worker.

tests/on_ray/isolated.sh .venv-ray/bin/python benchmarks/ray_overhead.py
"""

import time

from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.arena.play.jobs import Job, Runner
from rummy_agents.arena.play.ray_runner import RayRunner
from rummy_agents.arena.play.store import open_store
from rummy_agents.arena.play.workers import LocalRunner
from rummy_agents.sandbox import Limits
from rummy_env import Rules
from rummy_train.interop.private_ray import private_ray_environment

JOBS, BLOCKS = 40, 128
LINEUP = (Entrant.of("expert"), Entrant.of("greedy"))


def milliseconds_a_job(runner: Runner) -> tuple[float, float]:
    """By the clock, and of the driver's processor, storing the results included."""
    jobs = [
        Job(LINEUP, Rules(), 0, range(n * BLOCKS, (n + 1) * BLOCKS), Limits()) for n in range(JOBS)
    ]
    list(runner(jobs[:2]))  # starts the worker
    with open_store(None) as store:
        clock, processor = time.perf_counter(), time.process_time()
        for job, played in runner(jobs):
            store.add(job, played)
        spent = time.perf_counter() - clock, time.process_time() - processor
    return 1000 * spent[0] / JOBS, 1000 * spent[1] / JOBS


if __name__ == "__main__":
    with private_ray_environment():
        import ray

        ray.init("local", num_cpus=1, include_dashboard=False, logging_level="ERROR")
        for name, runner in (("in process", LocalRunner(1)), ("on Ray", RayRunner("auto"))) * 3:
            clock, driver = milliseconds_a_job(runner)
            print(f"{name}: {clock:.1f} ms a job of {2 * BLOCKS} matches; driver {driver:.1f} ms")
        ray.shutdown()
