"""A game's past as everyone at the table saw it."""

from typing import Any

from rummy_env import Game, Move


class Story:
    """Plays moves on a game, and keeps a log of them and a score sheet."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.log: list[dict[str, Any]] = []
        self.sheet: list[dict[str, Any]] = []

    def play(self, move: Move) -> None:
        before = self.game.view(self.game.to_move)
        self.game.play(move)
        cards = before.pile[-move.depth :] if move.depth else move.cards
        kind = "call" if before.phase == "call" and cards else move.kind
        self.log.append({"seat": before.seat, "kind": kind, "cards": list(cards)})
        if len(self.game.deal_scores) > len(self.sheet):
            went_out = before.phase == "play" and len(move.cards) == len(before.hand)
            out = before.seat if went_out else None
            self.sheet.append(
                {"scores": self.game.deal_scores[-1], "out": out, "ended": len(self.log)}
            )
