"""Figures across seeds. The seed is the unit of evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Mean:
    """A mean over seeds, with its 95% interval if there are several."""

    mean: float
    interval: tuple[float, float] | None

    @classmethod
    def of(cls, figures: Sequence[float], least: float = -np.inf) -> Self:
        """With Student's interval."""
        from scipy import stats

        mean, seeds = float(np.mean(figures)), len(figures)
        if seeds < 2:
            return cls(mean, None)
        half = float(stats.t.ppf(0.975, seeds - 1) * np.std(figures, ddof=1) / seeds**0.5)
        return cls(mean, (max(mean - half, least), mean + half))

    @classmethod
    def of_win_rates(cls, rates: Sequence[float], matches: int) -> Self:
        """In that many `matches` each.

        Seeds that happen to agree make Student's interval collapse, though the luck of the cards
        remains, so Wilson's for all the matches takes its place where that is wider.
        """
        from scipy import stats

        if not (over_seeds := cls.of(rates, least=0)).interval:
            return over_seeds
        low, high = over_seeds.interval[0], min(over_seeds.interval[1], 1)
        played = matches * len(rates)
        luck = stats.binomtest(round(over_seeds.mean * played), played).proportion_ci(
            method="wilson"
        )
        if luck.high - luck.low > high - low:
            low, high = float(luck.low), float(luck.high)
        return cls(over_seeds.mean, (low, high))

    def __format__(self, spec: str) -> str:
        if not self.interval:
            return f"{self.mean:{spec}}"
        low, high = self.interval
        return f"{self.mean:{spec}} ({low:{spec}} to {high:{spec}})"

    def __str__(self) -> str:
        return f"{self:.1%}"
