"""Judging a run's snapshots: against the baselines, against each other, and which is best."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rummy_agents import exact
from rummy_agents.arena import AgentScore, Meeting, Scores, block_seed, head_to_head, rate
from rummy_agents.networks import Neural
from rummy_env import Rules
from rummy_train.config import TrainConfig

Ratings = dict[str, tuple[float, float, float]]  # by name: the rating, and its interval's ends


def judge(agent: Any, rival: Any, rules: Rules, seed: int, matches: int) -> Scores:
    """Each process plays a share of the matches, and all learn the whole result."""
    from rummy_train.learn import replicas  # it imports torch

    share = slice(replicas.rank(), None, replicas.count())
    scores, *others = replicas.gather(head_to_head(agent, rival, rules, seed, matches, share))
    for other in others:
        scores.merge(other)
    return scores


def _exact_exploitability(agent: Any, rules: Rules) -> float | None:
    """Only the leader walks the tree, which takes over a gigabyte. All learn the result."""
    from rummy_train.learn import replicas  # it imports torch

    points = None
    if replicas.rank() == 0 and exact.is_solvable(rules):
        points = exact.exploitability(agent, rules).exploitability
    return replicas.from_leader(points)


def is_significantly_ahead(score: AgentScore, players: int) -> bool:
    """Ahead in wins, beyond doubt; or ahead in points beyond doubt, and not behind in wins."""
    in_points = score.points_per_deal_ci is not None and score.points_per_deal_ci[0] > 0
    return score.win_rate_ci[0] > 1 / players or (in_points and score.win_rate >= 1 / players)


def _sole_opponent(config: TrainConfig) -> str | None:
    """The agent to which the run is a best response: its only opponent and its only baseline."""
    first, *others = {*config.opponents, *config.evaluation.baselines}
    return None if others else first


@dataclass
class Ladder:
    """Plain data only, so that it can be kept in a checkpoint that is read without unpickling."""

    steps: dict[str, int] = field(default_factory=dict)  # of every snapshot, oldest first
    pool: dict[str, bytes] = field(default_factory=dict)  # the agent files of those that are kept
    best: str = ""
    results: list[dict[str, Any]] = field(default_factory=list)
    # By snapshot, if the game is small enough: its `steps`, `seconds` and exact `exploitability`.
    exact: dict[str, dict[str, Any]] = field(default_factory=dict)

    def admit(
        self,
        steps: int,
        seconds: float,
        model: bytes,
        baselines: Mapping[str, Any],
        config: TrainConfig,
        is_last: bool,
    ) -> None:
        """Play a new snapshot, promote it if it has earned that, and add it to the pool."""
        name, seed = f"step-{steps:010}", block_seed(config.seed, -1 - len(self.steps))
        agent, settings, target = Neural(model, name), config.evaluation, _sole_opponent(config)
        rivals = {**baselines, **self._past_rivals(is_last)}
        is_promoted = not self.best
        for rival_name, rival in rivals.items():
            decides = self.best and rival_name == (target or self.best)
            matches = settings.final_matches if is_last and decides else settings.matches
            scores = judge(agent, rival, config.rules, seed, matches)
            score = self._record(name, steps, rival_name, scores)
            if decides and target:
                # Asking for significance here would understate how exploitable the target is.
                to_beat = judge(rivals[self.best], rival, config.rules, seed, matches)
                is_promoted = score.win_rate > to_beat.of_agent(0, self.best).win_rate
            elif decides:
                is_promoted = is_significantly_ahead(score, config.rules.sides)
        if (points := _exact_exploitability(agent, config.rules)) is not None:
            self.exact[name] = {"steps": steps, "seconds": seconds, "exploitability": points}
            if self.best in self.exact and not target:  # the truth outranks any sample of matches
                is_promoted = points <= self.exact[self.best]["exploitability"]
        if is_promoted:
            self.best = name
        self.steps[name], self.pool[name] = steps, model
        if len(self.pool) > settings.pool_size:
            del self.pool[self._least_missed()]

    def _past_rivals(self, is_last: bool) -> dict[str, Neural]:
        names = [self.best] if self.best else []
        others = [name for name in self.pool if name != self.best]
        if is_last and others:
            names.append(others[len(others) // 2])
        return {name: Neural(self.pool[name], name) for name in names}

    def _record(self, name: str, steps: int, rival: str, scores: Scores) -> AgentScore:
        score = scores.of_agent(0, name)
        self.results.append(
            {
                "snapshot": name,
                "steps": steps,
                "opponent": rival,
                "matches": scores.matches,
                "win_rate": score.win_rate,
                "low": score.win_rate_ci[0],
                "high": score.win_rate_ci[1],
                "points_per_deal": score.points_per_deal,
                "wins": scores.wins.tolist(),
            }
        )
        return score

    def _least_missed(self) -> str:
        """The snapshot whose loss leaves the smallest gap, so that the pool spans the run."""
        steps = [0, *(self.steps[name] for name in self.pool)]
        gaps = {name: steps[at + 2] - steps[at] for at, name in enumerate(list(self.pool)[:-1])}
        return min((name for name in gaps if name != self.best), key=gaps.__getitem__)

    def latest(self, figure: str) -> dict[str, float]:
        """One figure of the last snapshot's results, for each baseline."""
        against_baselines = (row for row in self.results if row["opponent"] not in self.steps)
        return {row["opponent"]: row[figure] for row in against_baselines}

    def exploitability_of(self, name: str) -> float | None:
        return self.exact[name]["exploitability"] if name in self.exact else None

    @property
    def latest_exploitability(self) -> float | None:
        return self.exploitability_of(list(self.steps)[-1])

    def ratings(self) -> Ratings:
        """Of each snapshot and baseline, with `greedy` at 0 if it played."""
        names = [*self.steps, *self.latest("win_rate")]
        meetings = []
        for row in self.results:
            wins = np.array(row["wins"])
            rivals = [names.index(row["opponent"])] * (wins.shape[1] - 1)
            meetings.append(Meeting([names.index(row["snapshot"]), *rivals], wins))
        anchor = names.index("greedy") if "greedy" in names else len(self.steps)
        ratings, intervals = rate(meetings, len(names), anchor, resamples=200)
        return dict(zip(names, np.column_stack([ratings, intervals]).tolist(), strict=True))
