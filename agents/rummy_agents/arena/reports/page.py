"""A tournament as one HTML file, with no script and nothing fetched from outside."""

import json
from pathlib import Path

from rummy_agents.arena.reports.axis import Axis
from rummy_agents.arena.statistics.results import TournamentResult
from rummy_agents.arena.statistics.scores import HOW_IT_ENDED
from rummy_env.errors import printable

_WIDEST_CROSS_TABLE = 64


def html_report(result: TournamentResult) -> str:
    import jinja2  # here, since most users of the arena write no report

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        heat=_heat,
        json=json.dumps,
        printable=printable,
        shown=format,
    )
    return environment.get_template("page.html.jinja").render(
        result=result,
        axis=Axis.of(result.agents) if result.matches else None,
        how_it_ended=HOW_IT_ENDED,
        crossed=min(len(result.agents), _WIDEST_CROSS_TABLE),
    )


def _heat(share: float) -> str:
    hue, lightness = 212 if share > 0.5 else 18, 97 - 70 * abs(share - 0.5)
    return f"hsl({hue} 75% {lightness:.0f}%)"
