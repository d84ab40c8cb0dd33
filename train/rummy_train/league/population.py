"""What a run knows of its agents: their results, which is best, and which are kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rummy_agents.arena import Meeting, rate
from rummy_env.compiled import Array

MAX_HISTORY = 200  # of snapshots, and of exploiters
_POOL_PER_EXPLOITER = 4

Ratings = dict[str, tuple[float, float, float]]  # by name: the rating, and its interval's ends
Row = dict[str, Any]


@dataclass
class Population:
    """Plain data only, so that it can be kept in a checkpoint that is read without unpickling."""

    steps: dict[str, int] = field(default_factory=dict)  # of each snapshot, oldest first
    pool: dict[str, bytes] = field(default_factory=dict)  # the agent files of those that are kept
    best: str = ""
    results: list[Row] = field(default_factory=list)  # of judging the snapshots
    meetings: list[Row] = field(default_factory=list)  # of the pool's other pairs
    # Each of these has `steps` and `seconds`, by the agent's name.
    exact: dict[str, Row] = field(default_factory=dict)  # its exact `exploitability`
    strength: dict[str, Row] = field(default_factory=dict)  # its `rating` on the benchmark's scale
    exploiters: dict[str, Row] = field(default_factory=dict)  # its `win_rate` against its `target`
    fingerprints: dict[str, str] = field(default_factory=dict)  # of each baseline's files

    def recognise(self, fingerprints: dict[str, str]) -> None:
        """A baseline whose files have changed is another agent, so the earlier one is renamed."""
        for row in self.results:
            name = row["opponent"]
            earlier = self.fingerprints.get(name)
            if earlier and fingerprints.get(name, earlier) != earlier:
                row["opponent"] = f"{name}#{earlier}"
        self.fingerprints |= fingerprints

    @property
    def newest(self) -> str:
        """The last snapshot, or nothing."""
        return next(reversed(self.steps), "")

    @property
    def best_model(self) -> bytes:
        return self.pool[self.best]

    @property
    def baselines(self) -> list[str]:
        """All that any snapshot has played."""
        rivals = dict.fromkeys(row["opponent"] for row in self.results)
        return [name for name in rivals if name not in self.steps]

    def latest(self, figure: str) -> dict[str, float]:
        """One figure of the last snapshot's results, for each of its baselines."""
        rows = (row for row in self.results if row["snapshot"] == self.newest)
        return {row["opponent"]: row[figure] for row in rows if row["opponent"] not in self.steps}

    def exploitability_of(self, name: str) -> float | None:
        return self.exact[name]["exploitability"] if name in self.exact else None

    def cross_table(self, names: Sequence[str]) -> Array:
        """`[i, j]`: i's share of the wins against j, as in a duel; NaN if they have not met."""
        shares = np.full((len(names), len(names)), np.nan)
        for row in self.results + self.meetings:
            if row["snapshot"] in names and row["opponent"] in names:
                one, other = names.index(row["snapshot"]), names.index(row["opponent"])
                own, *rivals = np.sum(row["wins"], axis=0)
                decided = own + np.mean(rivals)
                shares[one, other] = own / decided if decided else 0.5
                shares[other, one] = 1 - shares[one, other]
        return shares

    def ratings(self) -> Ratings:
        """Of each snapshot and baseline, with `greedy` at 0 if it played."""
        names = [*self.steps, *self.baselines]
        meetings = []
        for row in self.results:
            wins = np.array(row["wins"])
            rivals = [names.index(row["opponent"])] * (wins.shape[1] - 1)
            meetings.append(Meeting([names.index(row["snapshot"]), *rivals], wins))
        anchor = names.index("greedy") if "greedy" in names else len(self.steps)
        ratings, intervals = rate(meetings, len(names), anchor)
        return dict(zip(names, np.column_stack([ratings, intervals]).tolist(), strict=True))

    def trim(self, pool_size: int) -> None:
        """Keep the pool and the history within their bounds, and spread over the run."""
        exploiters = [name for name in self.pool if name in self.exploiters]
        for name in exploiters[::-1][pool_size // _POOL_PER_EXPLOITER :]:
            del self.pool[name]
        while len(self.pool) > pool_size:
            kept = {name: steps for name, steps in self.steps.items() if name in self.pool}
            del self.pool[next(name for name in _least_missed(kept) if name != self.best)]
        self.meetings = [row for row in self.meetings if _pair_in(row) <= self.pool.keys()]

        if len(self.steps) > MAX_HISTORY:
            self._forget_a_snapshot()
        if len(self.exploiters) > MAX_HISTORY:
            made = {name: row["steps"] for name, row in self.exploiters.items()}
            del self.exploiters[next(one for one in _least_missed(made) if one not in self.pool)]

    def _forget_a_snapshot(self) -> None:
        """Never one without which the rest could not be rated, as where the baselines changed."""
        for name in _least_missed(self.steps):
            results = [row for row in self.results if name not in _pair_in(row)]
            if name not in self.pool and _are_linked(results):
                self.results = results
                for history in (self.steps, self.exact, self.strength):
                    history.pop(name, None)
                return


def _pair_in(row: Row) -> set[str]:
    return {row["snapshot"], row["opponent"]}


def _least_missed(made: dict[str, int]) -> list[str]:
    """All but the last, beginning with those whose loss would leave the smallest gap."""
    steps = [0, *made.values()]
    gaps = {name: steps[at + 2] - steps[at] for at, name in enumerate(list(made)[:-1])}
    return sorted(gaps, key=gaps.__getitem__)


def _are_linked(results: Sequence[Row]) -> bool:
    from scipy.cluster.hierarchy import DisjointSet

    groups = DisjointSet(name for row in results for name in _pair_in(row))
    for row in results:
        groups.merge(*_pair_in(row))
    return bool(groups.n_subsets == 1)
