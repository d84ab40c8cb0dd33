"""Decisions a second, ours beside the peers'. Run it on an idle machine: `make bench`.

All workloads take turns, round after round, so that a change in the machine's speed reaches each.
"""

import argparse
import platform
import statistics
import time
from pathlib import Path

import ours
import peers
from matplotlib.figure import Figure

import rummy_env

REFERENCE = "OpenSpiel gin rummy"
PEERS = {
    REFERENCE: peers.openspiel_gin,
    "OpenSpiel gin rummy, reused buffer": lambda: peers.openspiel_gin(in_place=True),
    "RLCard gin rummy": peers.rlcard_gin,
    "PettingZoo hold'em": peers.pettingzoo_holdem,
}
OURS = {
    "AEC environment": lambda: peers.agent_iter_loop(rummy_env.env()),
    "Gymnasium vector against greedy": ours.vector_against_greedy,
    "Batch of 1,024": ours.batch,
    "Batch of 1,024, meld-aware": lambda: ours.batch(observation="meld_aware"),
    "Batch of 1,024, eight players": lambda: ours.batch(rules="classic:players=8"),
    "Batch of 1,024, pagat": lambda: ours.batch(rules="pagat"),
    "Batch of 10,240": lambda: ours.batch(10_240),
    "Batch of 10,240, two threads": lambda: ours.batch(10_240, threads=2),
    "play_out by greedy, 1,024 re-deals": ours.play_outs,
    "greedy against greedy, no observations": ours.greedy_against_greedy,
}
FLOOR = {"floor: writing a step's bytes": ours.floor}


def rate(workload: peers.Workload, seconds: float) -> float:
    began, decisions = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - began) < seconds:
        decisions += workload()
    return decisions / elapsed


def ratio(rates: list[float], others: list[float]) -> float:
    """The median of the rounds' own ratios, which a machine that drifts disturbs least."""
    return statistics.median(one / other for one, other in zip(rates, others, strict=True))


def draw_chart(rates: dict[str, list[float]], path: Path) -> None:
    medians = {name: statistics.median(rates[name]) for name in PEERS | OURS}
    names = sorted(medians, key=medians.__getitem__)
    figure = Figure(figsize=(9, 4.6), layout="constrained")
    axes = figure.subplots()
    for row, name in enumerate(names):
        colour = "#8a939c" if name in PEERS else "#1d6b47"
        axes.plot([min(rates[name]), max(rates[name])], [row, row], color=colour, linewidth=2)
        axes.plot(medians[name], row, "o", color=colour)
        times = ratio(rates[name], rates[REFERENCE])
        label = f"{times:.{0 if times >= 10 else 1}f}×"
        axes.annotate(label, (max(rates[name]), row), (8, -3.5), textcoords="offset points")
    axes.set_yticks(range(len(names)), names)
    axes.set(xscale="log", xlabel="decisions a second: median and range (log scale)")
    axes.set_title("Rummy 500 (green) beside other games: no peer has Rummy 500", loc="left")
    axes.grid(axis="y", color="#e3e7eb")
    axes.margins(x=0.12)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=25)
    parser.add_argument("--seconds", type=float, default=0.12, help="for each workload in a round")
    parser.add_argument("--chart", type=Path, help="write a PNG here")
    arguments = parser.parse_args()
    workloads = {name: set_up() for name, set_up in (PEERS | OURS | FLOOR).items()}
    for workload in workloads.values():
        workload()  # compiles
    rates: dict[str, list[float]] = {name: [] for name in workloads}
    for _ in range(arguments.rounds):
        for name, workload in workloads.items():
            rates[name].append(rate(workload, arguments.seconds))

    print(f"{platform.platform()}, Python {platform.python_version()}")
    print("No peer has Rummy 500: theirs are other card games.\n")
    print(
        f"| workload | decisions a second | range | ns each | × {REFERENCE} |\n" + "|---" * 5 + "|"
    )
    for name, found in rates.items():
        median, times = statistics.median(found), ratio(found, rates[REFERENCE])
        rounded = float(f"{median:.3g}")
        spread = f"{min(found) / median - 1:+.0%} to {max(found) / median - 1:+.0%}"
        print(f"| {name} | {rounded:,.0f} | {spread} | {1e9 / median:,.0f} | {times:,.1f} |")
    threads = ratio(rates["Batch of 10,240, two threads"], rates["Batch of 10,240"])
    print(f"\nTwo threads give {threads:.2f} times one.")
    if arguments.chart:
        draw_chart(rates, arguments.chart)


if __name__ == "__main__":
    main()
