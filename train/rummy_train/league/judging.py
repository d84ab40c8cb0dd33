"""The matches that a run's new agents play, and how they enter its population."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummy_agents import exact
from rummy_agents.arena import (
    BENCHMARK_RATINGS,
    AgentScore,
    Scores,
    benchmark_rating,
    block_seed,
    head_to_head,
)
from rummy_agents.networks import Neural
from rummy_env import Rules
from rummy_train.config.train_config import Judging
from rummy_train.league.population import Population, Row

_JUDGING_STREAM = -1  # training never uses these deals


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


def _sole_opponent(terms: Judging) -> str | None:
    """The agent to which the run is a best response: its only opponent and its only baseline."""
    first, *others = {*terms.opponents, *terms.evaluation.baselines}
    return None if others else first


@dataclass
class Admission:
    """The entry of one agent into the population, after that many `steps` and `seconds`."""

    population: Population
    terms: Judging
    steps: int
    seconds: float

    def __post_init__(self) -> None:
        stream = block_seed(block_seed(self.terms.seed, _JUDGING_STREAM), self.steps)
        if self.steps in self.population.steps.values():  # an exploiter, made just after a snapshot
            stream = block_seed(stream, _JUDGING_STREAM)
        self._seeds = (block_seed(stream, number) for number in itertools.count())
        self._moment = {"steps": self.steps, "seconds": self.seconds}

    def of_snapshot(self, model: bytes, baselines: Mapping[str, Any], is_last: bool) -> None:
        """Play it, promote it if it has earned that, and add it to the population."""
        population, settings, rules = self.population, self.terms.evaluation, self.terms.rules
        name, target = f"step-{self.steps:010}", _sole_opponent(self.terms)
        agent, rivals = Neural(model, name), {**baselines, **self._past_rivals(is_last)}
        is_promoted, scores = not population.best, dict[str, Scores]()
        for (rival_name, rival), seed in zip(rivals.items(), self._seeds, strict=False):
            decides = population.best and rival_name == (target or population.best)
            matches = settings.final_matches if is_last and decides else settings.matches
            scores[rival_name] = judge(agent, rival, rules, seed, matches)
            population.results.append(self._row(name, rival_name, scores[rival_name]))
            score = scores[rival_name].of_agent(0, name)
            if decides and target:
                # Asking for significance here would understate how exploitable the target is.
                to_beat = judge(rivals[population.best], rival, rules, seed, matches)
                is_promoted = score.win_rate > to_beat.of_agent(0, population.best).win_rate
            elif decides:
                is_promoted = is_significantly_ahead(score, rules.sides)
        self._rate(name, scores)
        if (points := _exact_exploitability(agent, rules)) is not None:
            population.exact[name] = self._moment | {"exploitability": points}
            if population.best in population.exact and not target:  # the truth outranks any matches
                is_promoted = points <= population.exact[population.best]["exploitability"]
        if is_promoted:
            population.best = name
        population.steps[name] = self.steps
        self._join(name, model)

    def of_exploiter(self, model: bytes) -> None:
        """Measure it against the best snapshot, which it was trained to beat, and add it."""
        population, name = self.population, f"exploiter-{self.steps:010}"
        row = self._meet(name, model, population.best, self.terms.evaluation.matches)
        figures = {key: row[key] for key in ("matches", "win_rate", "low", "high")}
        population.exploiters[name] = self._moment | {"target": population.best} | figures
        self._join(name, model)

    def _past_rivals(self, is_last: bool) -> dict[str, Neural]:
        best, pool = self.population.best, self.population.pool
        names = [best] if best else []
        others = [name for name in pool if name in self.population.steps and name != best]
        if is_last and others:
            names.append(others[len(others) // 2])
        return {name: Neural(pool[name], name) for name in names}

    def _rate(self, name: str, scores: Mapping[str, Scores]) -> None:
        """Rivals that the learner trains against would flatter it, so they do not count."""
        opponents = {BENCHMARK_RATINGS.get(one) for one in self.terms.opponents}  # by any name
        rated = [rival for rival in scores if rival in BENCHMARK_RATINGS]
        rivals = [rival for rival in rated if BENCHMARK_RATINGS[rival] not in opponents]
        if rivals and self.terms.rules == Rules():
            wins = {rival: scores[rival].wins[:, 0] for rival in rivals}
            rating, (low, high) = benchmark_rating(wins)
            figures = {"rating": rating, "low": low, "high": high}
            self.population.strength[name] = self._moment | figures

    def _join(self, name: str, model: bytes) -> None:
        """Matchmaking needs every pair of the population to have met."""
        population, settings = self.population, self.terms.league
        population.pool[name] = model
        population.trim(self.terms.evaluation.pool_size)
        if settings.matchmaking == "uniform":
            return
        names = list(population.pool)
        for later, earlier in np.argwhere(np.isnan(population.cross_table(names))).tolist():
            if later > earlier:
                self._meet(
                    names[later], population.pool[names[later]], names[earlier], settings.matches
                )

    def _meet(self, name: str, model: bytes, member: str, matches: int) -> Row:
        agents = Neural(model, name), Neural(self.population.pool[member], member)
        scores = judge(*agents, self.terms.rules, next(self._seeds), matches)
        self.population.meetings.append(row := self._row(name, member, scores))
        return row

    def _row(self, name: str, rival: str, scores: Scores) -> Row:
        score = scores.of_agent(0, name)
        return {
            "snapshot": name,
            "steps": self.steps,
            "opponent": rival,
            "matches": scores.matches,
            "win_rate": score.win_rate,
            "low": score.win_rate_ci[0],
            "high": score.win_rate_ci[1],
            "points_per_deal": score.points_per_deal,
            "wins": scores.wins.tolist(),
        }
