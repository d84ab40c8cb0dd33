"""Exact exploitability against time on `mini`: python benchmarks/learning_mini.py runs/mini

It trains each learner for three minutes on three seeds, and skips the runs that have finished.
"""

import argparse
import csv
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from rummy_agents import exact
from rummy_train import TrainConfig, train

SEEDS = (1, 2, 3)  # the settings were tuned on seed 0
ITERATIONS = (1, 4, 16, 64, 256)
TUNED = TrainConfig.load("mini")
CONFIGS = {
    "PPO, tuned": TUNED,
    "PPO, default settings": TUNED.changed(
        ppo=TrainConfig().ppo, network=TrainConfig().network, env={"games": 1024}
    ),
    "Deep Monte Carlo": TrainConfig.load(
        Path(__file__).parents[1] / "train/examples/deep_monte_carlo.toml",
        rules="mini",
        opponents=TUNED.opponents,
        evaluation=TUNED.evaluation,
    ),
}


def learning_curve(config: TrainConfig, folder: Path) -> np.ndarray:
    """The seconds and the exploitability of each snapshot, as two rows."""
    if not (folder / "result.json").exists():
        train(config, folder, processes="auto")
    rows = csv.DictReader((folder / "exploitability.csv").read_text("utf-8-sig").splitlines())
    return np.array([[float(row["seconds"]), float(row["exploitability"])] for row in rows]).T


def solver_curve() -> np.ndarray:
    """Each point is a fresh solution, with the time to build the tree included."""
    exact.solve("mini:suits=2", 1)  # compiles
    began = time.perf_counter()
    exact.solve("mini", 1, progress=False)  # builds the tree, which is kept
    tree_seconds, points = time.perf_counter() - began, []
    for iterations in ITERATIONS:
        began = time.perf_counter()
        solved = exact.solve("mini", iterations, progress=False)
        points.append([tree_seconds + time.perf_counter() - began, solved.exploitability])
    return np.array(points).T


def draw(curves: dict[str, list[np.ndarray]], path: Path) -> None:
    figure = Figure(figsize=(8, 4.8), layout="constrained")
    axes = figure.subplots()
    for number, (name, seeds) in enumerate(curves.items()):
        for place, curve in enumerate(seeds):
            label = None if place else name
            axes.plot(*curve, "o-", color=f"C{number}", markersize=3, linewidth=1, label=label)
    axes.set(yscale="log", xlim=(0, None), xlabel="seconds", ylabel="points a deal")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set_title("Exact exploitability on mini, with a line for each seed", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the runs, and for the plot mini.png")
    folder = parser.parse_args().folder

    curves = {}
    for number, (name, config) in enumerate(CONFIGS.items()):
        runs = {folder / f"{number}-{seed}": config.changed(seed=seed) for seed in SEEDS}
        curves[name] = [learning_curve(seeded, run) for run, seeded in runs.items()]
    curves["solve (discounted CFR)"] = [solver_curve()]
    draw(curves, folder / "mini.png")
    print("| learner | the best agent of each seed |\n|---|---|")
    for name, seeds in curves.items():
        print(f"| {name} | {', '.join(f'{curve[1].min():.3f}' for curve in seeds)} |")


if __name__ == "__main__":
    main()
