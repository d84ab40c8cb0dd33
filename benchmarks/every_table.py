"""An agent against tables of `expert`: at the usual tables, and under rules drawn at random.

python benchmarks/every_table.py [AGENT]
"""

import sys

from rummy_agents.arena import AgentScore, match
from rummy_env import Rules
from rummy_train import TrainConfig
from rummy_train.config.rule_ranges import draw_rules

SEED = 141_421  # which no training has used
PRESETS = ("classic", "family", "pagat", "house")
SEATINGS = ("players=2", "players=4", "players=4,partners=true")
USUAL = (
    *(f"{preset}:{seating}" for preset in PRESETS for seating in SEATINGS),
    "classic:decks=2",
    "classic:rummy_call=true",
)
USUAL_MATCHES, DRAWN, DRAWN_MATCHES = 2000, 30, 200


def play(agent: str, rules: Rules, matches: int) -> AgentScore:
    table = [agent] + ["expert"] * (rules.sides - 1)
    score = match(table, matches=matches, rules=rules, seed=SEED).agents[0]
    print(*score.cells(), f"{score.win_rate * rules.sides:.2f} × par", rules, sep=" | ", flush=True)
    return score


def main(agent: str = "champion") -> None:
    for name in USUAL:
        play(agent, Rules.load(name), USUAL_MATCHES)
    drawn = draw_rules(Rules(), TrainConfig.load("champion-any").rule_ranges, DRAWN, SEED)
    scores = [play(agent, rules, DRAWN_MATCHES) for rules in drawn]
    ahead = sum(score.points_per_deal > 0 for score in scores)
    surely = sum(
        bool(score.points_per_deal_ci) and score.points_per_deal_ci[0] > 0 for score in scores
    )
    print(
        f"Ahead in points under {ahead} of {len(drawn)} drawn rules; with 95% confidence, {surely}."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
