"""The referee's own minimax. Run this file to check 500 puzzles of each kind."""

import copy

from referee import Referee, options
from rummy_agents.text import make_puzzles


def best_by_brute_force(puzzle):
    seen = {}

    def lead(referee):
        """For seat 0."""
        if referee.deal_scores:
            return referee.deal_scores[0][0] - referee.deal_scores[0][1]
        position = referee.position()
        key = repr(position | {"melds": sorted(position["melds"])})
        if key not in seen:
            leads = [lead(after(referee, move)) for move in referee.legal_moves()]
            seen[key] = min(leads) if referee.to_move else max(leads)
        return seen[key]

    start = Referee(options(puzzle["rules"], max_deals=1), puzzle["position"])
    return -lead(start) if start.to_move else lead(start)


def after(referee, move):
    unchanging = (
        referee.rules,
        referee.new_melds,
        referee.new_melds_with,
        referee.all_cards,
        referee.deck,
    )
    twin = copy.deepcopy(referee, {id(part): part for part in unchanging})
    twin.play(move)
    return twin


if __name__ == "__main__":
    wrong = [one for one in make_puzzles(1000, seed=1) if best_by_brute_force(one) != one["best"]]
    print(f"The referee disagrees on {len(wrong)} of 1,000 puzzles.")
    raise SystemExit(bool(wrong))
