"""On a GPU: `Batch` beside Pgx, and the learner beside an earlier commit's. `make bench-gpu`.

Pgx has no Rummy 500, so that ratio is between different games. `--device cpu` runs it anywhere.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).parents[1]
PGX_GAMES = ("sparrow_mahjong", "leduc_holdem")  # a game of melds, and its simplest card game
LITTLE_JUDGING = ("snapshots=1", "matches=2", "final_matches=2")


def rate(step: Callable[[], object], wait: Callable[[], object], size: int) -> float:
    for _ in range(100):  # until it is compiled, and the games are at all stages
        step()
    wait()
    began, steps = time.perf_counter(), 0
    while time.perf_counter() - began < 2:
        for _ in range(20):
            step()
        wait()
        steps += 20
    return size * steps / (time.perf_counter() - began)


def batch_rate(device: str, size: int) -> float:
    """Random play. Choosing the moves is inside the time, as it is for Pgx."""
    import torch

    from rummy_env import Batch

    batch = Batch("classic", size, seed=0, device=device)
    step = batch.reset()
    noise = torch.empty_like(step.action_mask)

    def play() -> None:
        batch.step(noise.random_(1, 127).mul_(step.action_mask).argmax(1), out=step)

    return rate(play, lambda: step.to_move[0].item(), size)


def pgx_rate(game: str, device: str, size: int) -> float:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # torch needs the GPU too
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env, key = pgx.make(game), jax.device_put(jax.random.key(0), jax.devices(device)[0])

    @jax.jit
    def advance(state, key):
        key, choosing, dealing = jax.random.split(key, 3)
        actions = jax.random.categorical(choosing, jax.numpy.log(state.legal_action_mask))
        step = jax.vmap(auto_reset(env.step, env.init))
        return step(state, actions, jax.random.split(dealing, size)), key

    carried = [jax.jit(jax.vmap(env.init))(jax.random.split(key, size)), key]

    def play() -> None:
        carried[:] = advance(*carried)

    return rate(play, lambda: jax.block_until_ready(carried), size)


def learner_rate(source: Path, device: str, seconds: float, warm_up: int) -> float:
    """Of the default config, after the updates in which it compiles."""
    packages = os.pathsep.join(str(source / one) for one in ("", "agents", "train", "app"))
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "rummy_app", "train", "--out", "run", "--device", device]
        command += ["--minutes", str(seconds / 60)]
        command += [f"--set=evaluation.{one}" for one in LITTLE_JUDGING]
        environment = os.environ | {"PYTHONPATH": packages}
        subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True)
        rows = list(csv.DictReader(Path(folder, "run/progress.csv").read_text().splitlines()))
    if len(rows) <= warm_up + 1:
        sys.exit("the run was still compiling when it ended: run this again, or raise --seconds")
    first, last = rows[warm_up], rows[-1]
    decisions = int(last["steps"]) - int(first["steps"])
    return decisions / (float(last["seconds"]) - float(first["seconds"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"])
    parser.add_argument("--size", type=int, default=262_144, help="games in a batch")
    parser.add_argument("--seconds", type=float, default=60, help="of training; half for the other")
    parser.add_argument("--commit", default="ce97e02", help="whose learner to time beside ours")
    given = parser.parse_args()

    def report(name: str, decisions: float) -> None:
        print(f"| {name} | {decisions:,.0f} |", flush=True)

    print(f"| on {given.device} | decisions a second |\n|---|---|")
    report(f"Batch of {given.size:,}", batch_rate(given.device, given.size))
    report("the learner", learner_rate(ROOT, given.device, given.seconds, warm_up=4))
    with tempfile.TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", given.commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        found = learner_rate(Path(earlier), given.device, given.seconds / 2, warm_up=4)
    report(f"the learner of {given.commit}", found)
    for game in PGX_GAMES:
        report(f"Pgx {game}, {given.size:,} games", pgx_rate(game, given.device, given.size))


if __name__ == "__main__":
    main()
