"""One seat's game as chat messages. It is given only views, so it cannot show a hidden card."""

from collections.abc import Sequence

from rummy_agents.text.answers import read_moves
from rummy_agents.text.prompts import new_deal_for, news_for, opening_for
from rummy_env import Event, Game, IllegalMove, Move, View

Message = dict[str, str]  # its `role` and its `content`


def moves_in(answer: str) -> list[str]:
    if not (moves := read_moves(answer)):
        raise IllegalMove("it names no move in the notation above, or does not end with its choice")
    return moves


def play_turn(game: Game, moves: Sequence[str]) -> bool:
    """Play some of a turn, and say whether that has ended it."""
    seat, is_over = game.to_move, False
    for text in moves:
        if is_over:
            raise IllegalMove(f"{text}: your turn has ended by then")
        try:
            game.play(text)
        except IllegalMove as error:
            raise IllegalMove(f"{text}: {error}") from None
        is_over = game.to_move != seat or bool(game.deal_scores)
    return is_over


class Conversation:
    def __init__(self, legal_moves: bool) -> None:
        self.messages: list[Message] = []
        self.view: View | None = None  # that it last asked about
        self._lists_moves, self._chosen = legal_moves, list[Move]()

    def ask(self, view: View, preface: str = "") -> str:
        if self.view is None:
            text = opening_for(view, self._lists_moves)
        elif view.deals != self.view.deals:
            text = new_deal_for(view, self._lists_moves)
        else:
            text = news_for(view, self.view, self.untold(view.history), self._lists_moves)
        self.view, self._chosen = view, []
        return self.say(preface + text)

    def say(self, text: str) -> str:
        self.messages.append({"role": "user", "content": text})
        return text

    def untold(self, history: Sequence[Event]) -> Sequence[Event]:
        """Of the deal that it last asked about."""
        return history[len(self.view.history) + len(self._chosen) :] if self.view else history

    def hear(self, answer: str) -> list[Move]:
        """The moves of an answer, up to any draw, if they are legal."""
        assert self.view
        self.messages.append({"role": "assistant", "content": answer})
        moves = moves_in(answer)
        if "draw" in (named := [move.lower() for move in moves]):
            moves = moves[: named.index("draw") + 1]  # a refusal of the rest would tell the card
        play_turn(trial := Game.from_view(self.view, seed=0), moves)
        self._chosen = trial.moves
        return self._chosen

    def next_chosen(self, view: View) -> Move | None:
        """What the last answer said to play at this point, if anything."""
        if self.view is None or view.deals != self.view.deals:
            return None
        played = len(view.history) - len(self.view.history)
        return self._chosen[played] if 0 < played < len(self._chosen) else None
