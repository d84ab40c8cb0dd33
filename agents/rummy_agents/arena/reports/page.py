"""A tournament as one HTML file, with no script and nothing fetched from outside."""

import html
import json
from collections.abc import Iterable
from pathlib import Path

from rummy_agents.arena.statistics.standings import Standing, TournamentResult
from rummy_env.errors import printable

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def _text(value: object) -> str:
    return html.escape(printable(value))


def _table(kind: str, headings: Iterable[str], rows: Iterable[tuple[str, Iterable[str]]]) -> str:
    """Each row is an agent's name and its finished `<td>` cells."""
    head = "".join(f"<th scope=col>{heading}</th>" for heading in headings)
    body = "\n".join(
        f"<tr><th scope=row>{_text(name)}</th>{''.join(cells)}</tr>" for name, cells in rows
    )
    table = f"<thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody>"
    return f'<div class="scroll"><table class="{kind}">{table}</table></div>'


def _cells(*values: str) -> list[str]:
    return [f"<td>{value}</td>" for value in values]


def html_report(result: TournamentResult) -> str:
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    zero = f"{_text(result.anchor)} is" if result.anchor else "The mean is"
    cut_off = f" {result.truncated:,} were cut off and are nobody's win." * bool(result.truncated)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>Rummy 500 tournament</title>
<style>{style}</style>
<h1>Rummy 500 tournament</h1>
<p>{len(result.agents)} agents played {result.matches:,} matches in duplicate blocks
({_text(result.rules)}; seed {result.seed}).{cut_off}</p>
<h2>Ratings</h2>
<p>Bradley-Terry on the Elo scale. {zero} rated 0. The 95% intervals come from resampling whole
blocks.</p>
{_ratings(result.agents)}
<h2>Cross-table</h2>
<p>Of the matches that one of the two won, the row's share.</p>
{_cross_table(result)}
{_cycles(result.cycles)}
<h2>Style</h2>
{_styles(result.agents)}
{_forfeits(result)}
</html>
"""


def _ratings(agents: list[Standing]) -> str:
    least, most = min(a.rating_ci[0] for a in agents), max(a.rating_ci[1] for a in agents)

    def across(rating: float) -> str:
        return f"{2 + 96 * (rating - least) / max(most - least, 1):.2f}%"

    def cells(agent: Standing) -> list[str]:
        low, high = agent.rating_ci
        zero = across(0)
        plot = (
            f'<svg aria-hidden="true"><line class="zero" x1="{zero}" x2="{zero}" y2="100%"/>'
            f'<line x1="{across(low)}" x2="{across(high)}" y1="50%" y2="50%"/>'
            f'<circle cx="{across(agent.rating)}" cy="50%" r="3.5"/></svg>'
        )
        figures = _cells(f"<b>{round(agent.rating):+}</b>", agent.interval_text)
        played = _cells(f"{agent.win_rate:.1%}", f"{agent.matches:,}")
        return [*figures, f'<td class="plot">{plot}</td>', *played]

    headings = ("Agent", "Rating", "95% interval", "", "Wins", "Matches")
    return _table("ratings", headings, ((agent.name, cells(agent)) for agent in agents))


def _cross_table(result: TournamentResult) -> str:
    def cell(share: float | None) -> str:
        if share is None:
            return "<td></td>"
        hue, lightness = 212 if share > 0.5 else 18, 97 - 70 * abs(share - 0.5)
        return f'<td style="background: hsl({hue} 75% {lightness:.0f}%)">{share:.0%}</td>'

    names = [f"{place}. {agent.name}" for place, agent in enumerate(result.agents, start=1)]
    rows = zip(names, (map(cell, shares) for shares in result.cross_table), strict=True)
    return _table("heat", ["", *map(str, range(1, len(names) + 1))], rows)


def _cycles(cycles: list[list[str]]) -> str:
    if not cycles:
        return "<p>No cycle of three agents is significant.</p>"
    items = "".join(f"<li>{' beats '.join(map(_text, [*c, c[0]]))}</li>" for c in cycles)
    return f"<p>No rating can describe these significant cycles:</p><ul>{items}</ul>"


def _styles(agents: list[Standing]) -> str:
    def cells(agent: Standing) -> list[str]:
        style = agent.style
        return _cells(
            f"{style.take_rate:.0%}",
            f"{style.cards_per_take:.1f}",
            f"{style.out_rate:.0%}",
            f"{style.caught_with:.1f}",
            "" if style.ms_per_move is None else f"{1000 * style.ms_per_move:,.1f}",
        )

    headings = (
        *("Agent", "Turns that take the pile", "Cards a take", "Deals gone out"),
        *("Points caught with", "Microseconds a move"),
    )
    return _table("styles", headings, ((agent.name, cells(agent)) for agent in agents))


def _forfeits(result: TournamentResult) -> str:
    if not result.forfeits:
        return ""
    counts = ", ".join(f"{_text(a.name)} {a.forfeits:,}" for a in result.agents if a.forfeits)
    items = "\n".join(
        f"<details><summary>{_text(one.agent)}: {_text(one.reason)}</summary>"
        f"<code>{_text(json.dumps(one.position))}</code></details>"
        for one in result.forfeits
    )
    return f"<h2>Forfeits</h2><p>Matches forfeited: {counts}. The first positions:</p>\n{items}"
