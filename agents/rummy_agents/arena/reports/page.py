"""A tournament as one HTML file, with no script and nothing fetched from outside."""

import functools
import json
import math
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rummy_agents.arena.statistics.results import Standing, TournamentResult
from rummy_agents.arena.statistics.scores import HOW_IT_ENDED
from rummy_env.errors import printable

Link = Callable[..., str]
_WIDEST_CROSS_TABLE = 64
_LEAST_GAP = 300  # Elo: the weaker side of it wins one match in seven


class Axis(NamedTuple):
    """The stretch of ratings that the chart shows."""

    least: float
    most: float

    @classmethod
    def of(cls, agents: Sequence[Standing]) -> "Axis":
        """For agents in order of strength. A hopeless tail is left off, so as not to squash the
        rest: fewer than half of the field, further behind the others than those are apart."""
        ratings = [agent.rating for agent in agents]
        for shown in range(max(len(agents) // 2 + 1, 2), len(agents)):
            spread, gap = ratings[0] - ratings[shown - 1], ratings[shown - 1] - ratings[shown]
            if gap > max(spread, _LEAST_GAP):
                agents = agents[:shown]
                break
        lows, highs = zip(*(agent.rating_ci for agent in agents), strict=True)
        # One that won or lost everything has an interval without end, which is cut short too.
        widths = [high - low for low, high in zip(lows, highs, strict=True)]
        usual = statistics.median_high(
            [one for one in widths if 0 < one < math.inf] or [_LEAST_GAP]
        )
        return cls(max(min(lows), agents[-1].rating - usual), min(max(highs), ratings[0] + usual))

    def across(self, rating: float) -> str:
        share = (rating - self.least) / max(self.most - self.least, 1)
        return f"{2 + 96 * min(max(share, 0), 1):.2f}%"


@functools.cache
def _template() -> Any:
    import jinja2  # here, since most users of the arena write no report

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(heat=_heat, json=json.dumps, printable=printable, shown=format)
    environment.tests.update(finite=math.isfinite)
    return environment.get_template("page.html.jinja")


def html_report(result: TournamentResult, *, folder: str = "", link: Link | None = None) -> str:
    """As a file, it names the command that opens its `folder`. That serves it with a `link`."""
    return _template().render(
        result=result,
        folder=folder,
        link=link,
        axis=Axis.of(result.agents) if result.matches else None,
        how_it_ended=HOW_IT_ENDED,
        crossed=min(len(result.agents), _WIDEST_CROSS_TABLE),
    )


def _heat(share: float) -> str:
    hue = 212 if share > 0.5 else 18
    lightness = 97 - 70 * abs(share - 0.5)
    return f"hsl({hue} 75% {lightness:.0f}%)"
