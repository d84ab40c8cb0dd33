"""A tournament as one HTML file, with no script and nothing fetched from outside."""

import json
from pathlib import Path

from rummy_agents.arena.statistics.scores import describe_endings
from rummy_agents.arena.statistics.standings import TournamentResult
from rummy_env.errors import printable


def html_report(result: TournamentResult) -> str:
    import jinja2  # here, since most users of the arena write no report

    least = min(agent.rating_ci[0] for agent in result.agents)
    most = max(agent.rating_ci[1] for agent in result.agents)

    def across(rating: float) -> str:
        return f"{2 + 96 * (rating - least) / max(most - least, 1):.2f}%"

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        across=across,
        endings=describe_endings,
        heat=_heat,
        json=json.dumps,
        printable=printable,
        shown=format,
    )
    return environment.get_template("page.html.jinja").render(result=result)


def _heat(share: float) -> str:
    hue, lightness = 212 if share > 0.5 else 18, 97 - 70 * abs(share - 0.5)
    return f"hsl({hue} 75% {lightness:.0f}%)"
