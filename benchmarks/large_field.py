"""A budget of matches against a round robin, on simulated agents whose true ratings are known.

python benchmarks/large_field.py [--agents 200] [--matches 200] [--trials 10]
"""

import argparse
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/helpers"))
from simulations import field_on_a_budget, misordered, round_robin_ratings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=200)
    parser.add_argument("--matches", type=int, default=200, help="at each table of the round robin")
    parser.add_argument("--spreads", type=int, nargs="+", default=[200, 400, 600])
    parser.add_argument("--share", type=float, default=1 / 3, help="of the round robin's matches")
    parser.add_argument("--trials", type=int, default=10)
    given = parser.parse_args()
    full = given.agents * (given.agents - 1) // 2 * given.matches
    budget = int(full * given.share)
    print(f"{given.agents} agents: a round robin of {full:,} matches, and a budget of {budget:,}")
    for spread in given.spreads:
        found = []
        for trial in range(given.trials):
            rng = np.random.default_rng([spread, trial])
            truth = rng.normal(0, spread, given.agents)
            truth -= truth.mean()
            ratings, (low, high) = field_on_a_budget(rng, truth, budget)
            everyone = round_robin_ratings(rng, truth, given.matches)
            covered = np.mean((low <= truth) & (truth <= high))
            found.append([misordered(everyone, truth), misordered(ratings, truth), covered])
        means, errors = (
            np.mean(found, axis=0),
            np.std(found, axis=0) / max(given.trials - 1, 1) ** 0.5,
        )
        print(
            f"spread {spread} Elo: pairs out of order {means[0]:.0f} ± {errors[0]:.0f} by round "
            f"robin, {means[1]:.0f} ± {errors[1]:.0f} on the budget; {means[2]:.1%} of its "
            "intervals hold the truth"
        )


if __name__ == "__main__":
    main()
