"""An agent from any function of text, such as a language model."""

import re
from collections.abc import Callable

from rummy_agents.agent import Agent
from rummy_agents.prompts import prompt_for
from rummy_env import IllegalMove, InputError, Move, View, Views
from rummy_env.agent import check_to_move
from rummy_env.errors import quoted
from rummy_env.game.notation import MOVES, to_action
from rummy_env.game.refusals import refusal
from rummy_env.inputs.validate import boolean, integer

MAX_ANSWER = 20_000  # characters, counted from the end
_RANKS = {"ace": "A", "king": "K", "queen": "Q", "jack": "J", "ten": "T"} | {
    word: str(number)
    for number, word in enumerate(
        ("two", "three", "four", "five", "six", "seven", "eight", "nine"), 2
    )
}
_SPELLED = re.compile(
    rf"\b({'|'.join(_RANKS)}|10|[2-9TJQKA]) of (club|diamond|heart|spade)s?\b", re.IGNORECASE
)
_NATURAL = r"(?!(?-i:as) [a-z]{3})(?:10|[2-9TJQKA])[CDHS♣♦♥♠]\ufe0f?"  # not "discard as soon as"
_CARD = rf"(?:(?:JOKER|JK)(?: ?= ?{_NATURAL})?|{_NATURAL})(?!\w)"
_MOVE = re.compile(
    rf"\b(?:draw\b|pass\b|take \d+\b|meld {_CARD}(?:[ ,-]+{_CARD})+|discard {_CARD}"
    rf"|lay[ -]?off {_CARD}(?: (?:set|high|low)\b)?)",
    re.IGNORECASE,
)
_FILLER = re.compile(r"[*`\"\[\]]|\b(?:the|my|top|and)\b", re.IGNORECASE)
_LABEL = re.compile(r"\b(?:move|answer|action)(?: is)? ?:", re.IGNORECASE)


class TextAgent(Agent):
    """Plays by asking `reply(prompt)`, a function from text to text.

    The prompt has the rules and the position, and with `legal_moves` lists those. An illegal answer
    is sent back with the reason, up to `retries` times; then the agent fails, and in the arena
    forfeits. A forced move is played without asking.

    >>> from rummy_env import Game
    >>> agent = TextAgent(lambda prompt: "Tempting, but no. I will **draw**.")
    >>> agent.choose(Game(seed=0).view(0)), agent.illegal_rate
    (Move('draw'), 0.0)
    """

    def __init__(
        self, reply: Callable[[str], str], *, legal_moves: bool = True, retries: int = 2
    ) -> None:
        if not callable(reply):
            raise InputError(f"give a function from a prompt to an answer, not {quoted(reply)}")
        self._reply = reply
        self._lists_moves = boolean("legal_moves", legal_moves)
        self._retries = integer("retries", retries, 0, 100)
        self.answers = self.illegal_answers = 0

    @property
    def illegal_rate(self) -> float:
        """The share of its `answers` so far that held no legal move, retries included."""
        return self.illegal_answers / max(self.answers, 1)

    def prompt(self, view: View) -> str:
        """The first question about a view. Override it to word your own."""
        return prompt_for(view, self._lists_moves)

    def choose(self, view: View) -> Move:
        """The legal move that the function names."""
        check_to_move(Views.of([view]))
        if len(legal := view.legal_moves()) == 1:
            return legal[0]
        prompt = self.prompt(view)
        for _ in range(1 + self._retries):
            answer = self._reply(prompt)
            self.answers += 1
            try:
                return _legal_move_in(str(answer), view)
            except IllegalMove as error:
                self.illegal_answers += 1
                reason = str(error)
            prompt += (
                f"\n\nYou answered: {str(answer)[-500:]}\nThat is refused: {reason}. Try again."
            )
        raise IllegalMove(f"no legal move in {1 + self._retries} answers; the last: {reason}")


def take_answer_counts(bot: object) -> tuple[int, int]:
    """A text agent's answers and illegal answers since the last call; for others, none."""
    if not isinstance(bot, TextAgent):
        return 0, 0
    counts, bot.answers, bot.illegal_answers = (bot.answers, bot.illegal_answers), 0, 0
    return counts


def _legal_move_in(answer: str, view: View) -> Move:
    if (text := find_move(answer)) is None:
        raise IllegalMove("it names no move")
    if (move := MOVES[to_action(text, view.legal_moves)]) not in view.legal_moves():
        raise refusal(view, move)
    return move


def find_move(answer: str) -> str | None:
    """The move after the last `Move:`; else the last on a line of its own; else the last of all.

    What is legal plays no part, or a model would get credit for a move that it only mentioned.
    """
    text = answer[-MAX_ANSWER:].rpartition("</think>")[2]
    text = _SPELLED.sub(
        lambda card: _RANKS.get(card[1].lower(), card[1]) + card[2][0].upper(), text
    )
    text = re.sub(r"[^\S\n]+", " ", _FILLER.sub("", text))
    labelled = (_MOVE.search(part) for part in _LABEL.split(text)[1:])
    alone = (_MOVE.fullmatch(line.strip(" .!'")) for line in text.splitlines())
    for found in (labelled, alone, _MOVE.finditer(text)):
        if moves := list(filter(None, found)):
            return moves[-1][0].replace("-", " ")
    return None
