"""What a tournament's reports say."""

import csv
import dataclasses
from pathlib import Path

from entries import SHORT
from rummy_agents.arena import (
    Standing,
    tournament,
)
from rummy_agents.arena.reports.page import Axis

AGENTS = ["random", "greedy", "expert"]


def test_the_verdict_says_how_sure_it_is():
    assert (
        tournament(AGENTS[:2], matches=40).verdict
        == "greedy is the best, and that is over 99% sure."
    )
    assert "too few matches" in tournament(AGENTS[:2], matches=2).verdict
    assert "too close to call" in tournament({"a": "greedy", "b": "greedy"}, matches=20).verdict


def test_a_hopeless_agent_does_not_squash_the_chart():
    def axis(*ratings):
        spreads = [3000 if rating < -900 else 20 for rating in ratings]
        intervals = [(r - spread, r + 20) for r, spread in zip(ratings, spreads, strict=True)]
        return Axis.of(
            [Standing("", *one, 0, 0, 0, None) for one in zip(ratings, intervals, strict=True)]
        )

    assert axis(100, 50, 0, -1500) == axis(100, 50, 0, -1000, -1500) == (-20, 120)
    assert axis(900, 0, -900, -1500) == (-1540, 920)


def verdict(*agents):
    standings = [Standing(name, rating, (-9, 9), 9, 0.5, 0, None, p) for name, rating, p in agents]
    result = tournament(AGENTS[:2], matches=2, rules=SHORT)
    return dataclasses.replace(result, agents=standings).verdict


def test_the_verdict_calls_a_tie_a_tie_and_names_the_likelier():
    assert verdict(("a", 0, None), ("b", 0, None)).startswith("a and b are level, but too few")
    assert verdict(("a", 0, 0.51), ("b", 0, 0.49)).startswith("a and b are level")
    assert verdict(("a", 9, 0.3), ("b", 5, 0.6), ("c", 0, 0.1)).startswith("b may be the best")


def test_names_stay_text_everywhere(rummy):
    names = ['=HYPERLINK("x")', "<script>alert(1)</script>", "[bold]\\u001b[2J:smile:"]
    lines = [
        f'"{name.replace(chr(34), chr(39))}" = "{agent}"'
        for name, agent in zip(names, AGENTS, strict=True)
    ]
    Path("odd.toml").write_text("matches = 4\n[agents]\n" + "\n".join(lines))
    status, out, _ = rummy("tournament", "odd.toml", "--out", "out", "--workers", 1)
    assert status == 0 and r"[bold]\x1b[2J:smile:" in out and "\x1b" not in out
    page = Path("out/report.html").read_text()
    assert "<script" not in page and "&lt;script&gt;" in page and "//" not in page
    for file in ("ratings.csv", "cross-table.csv"):
        cells = [
            cell for row in csv.reader(Path("out", file).read_text().splitlines()) for cell in row
        ]
        assert "'=HYPERLINK('x')" in cells and not any(cell.startswith("=") for cell in cells)
