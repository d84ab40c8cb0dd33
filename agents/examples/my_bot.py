"""A bot to copy. Try it: rummy check my_bot.py, then rummy match my_bot.py greedy"""

from rummy_env import Move, View


class MyBot:
    """Takes as deep as it may, tables whatever it can, and throws its dearest lonely card."""

    def choose(self, view: View) -> Move:
        return max(view.legal_moves(), key=lambda move: self.appeal(view, move))

    def appeal(self, view: View, move: Move) -> float:
        if move.kind in ("meld", "layoff"):
            return 100 + view.points(move.cards)
        if move.kind == "take":
            return move.depth - 1.5  # a lone top card is seldom worth missing the draw
        if move.kind == "discard":
            (card,) = move.cards
            partners = sum(other.rank == card.rank for other in view.hand) - 1
            return view.points(card) - 10 * partners
        return 0
