"""Judging a run's snapshots: against the baselines, against each other, and which is best."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from rummy_agents.arena import AgentScore, Meeting, Scores, block_seed, head_to_head, rate
from rummy_agents.networks import Neural
from rummy_env import Rules
from rummy_env.compiled import Array
from rummy_train.config import TrainConfig
from rummy_train.learn import replicas


def judge(agent: Any, rival: Any, rules: Rules, seed: int, matches: int) -> Scores:
    """Each process plays a share of the matches, and all learn the whole result."""
    share = slice(replicas.rank(), None, replicas.count())
    scores, *others = replicas.gather(head_to_head(agent, rival, rules, seed, matches, share))
    for other in others:
        scores.merge(other)
    return scores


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
    pool: list[str] = field(default_factory=list)  # the snapshots whose files are kept
    best: str = ""
    results: list[dict[str, Any]] = field(default_factory=list)

    def admit(
        self,
        name: str,
        steps: int,
        models: Mapping[str, bytes],
        baselines: Mapping[str, Any],
        config: TrainConfig,
        last: bool,
    ) -> None:
        """Play a new snapshot, promote it if it has earned that, and add it to the pool."""
        agent, seed = Neural(models[name], name), block_seed(config.seed, -1 - len(self.steps))
        others = [past for past in self.pool if past != self.best]
        past = [self.best] * bool(self.best) + others[len(others) // 2 :][: int(last)]
        rivals = {**baselines, **{one: Neural(models[one], one) for one in past}}
        settings, target, promoted = config.evaluation, _sole_opponent(config), not self.best
        for rival_name, rival in rivals.items():
            decides = bool(self.best) and rival_name == (target or self.best)
            matches = settings.final_matches if last and decides else settings.matches
            meet = partial(judge, rival=rival, rules=config.rules, seed=seed, matches=matches)
            score = self._record(name, steps, rival_name, meet(agent))
            if decides and target:
                # Asking for significance here would understate how exploitable the target is.
                to_beat = meet(rivals[self.best]).of_agent(0, self.best)
                promoted = score.win_rate > to_beat.win_rate
            elif decides:
                promoted = is_significantly_ahead(score, config.rules.sides)
        self.steps[name], self.best = steps, name if promoted else self.best
        self.pool.append(name)
        if len(self.pool) > settings.pool_size:
            self.pool.remove(self._least_missed())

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
        gaps = {name: steps[at + 2] - steps[at] for at, name in enumerate(self.pool[:-1])}
        return min((name for name in gaps if name != self.best), key=gaps.__getitem__)

    def latest_win_rates(self) -> dict[str, float]:
        """Those of the last snapshot, against each baseline."""
        against_baselines = (row for row in self.results if row["opponent"] not in self.steps)
        return {row["opponent"]: row["win_rate"] for row in against_baselines}

    def ratings(self) -> dict[str, tuple[float, Array]]:
        """The rating and interval of each snapshot and baseline, `greedy` at 0 if it played."""
        names = list(dict.fromkeys([*self.steps, *(row["opponent"] for row in self.results)]))
        meetings = []
        for row in self.results:
            wins = np.array(row["wins"])
            rivals = [names.index(row["opponent"])] * (wins.shape[1] - 1)
            meetings.append(Meeting([names.index(row["snapshot"]), *rivals], wins))
        anchor = names.index("greedy") if "greedy" in names else len(self.steps)
        ratings, intervals = rate(meetings, len(names), anchor, resamples=200)
        return dict(zip(names, zip(ratings.tolist(), intervals, strict=True), strict=True))
