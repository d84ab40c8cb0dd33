"""Finding the move in a language model's answer."""

import re

from rummy_env import IllegalMove, Move, View
from rummy_env.game.notation import MOVES, to_action
from rummy_env.game.refusals import refusal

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
_LEAD_IN = re.compile(
    r"\W*(?:I(?:['\u2019]ll| will| shall| would)? )?(?:(?:choose|play) )?(?:to )?", re.IGNORECASE
)
_VERB = re.compile(r"\b(?:draw|take|pick up|meld|lay|discard|throw|pass)\b", re.IGNORECASE)


def legal_move_in(answer: str, view: View) -> Move:
    if (text := find_move(answer)) is None:
        raise IllegalMove("it names no move in the notation above")
    if (move := MOVES[to_action(text, view.legal_moves)]) not in view.legal_moves():
        raise refusal(view, move)
    return move


def find_move(answer: str) -> str | None:
    """The move that an answer states, or None if that cannot be read.

    A move that was only mentioned never stands in for it, and what is legal plays no part.
    """
    text = answer[-MAX_ANSWER:].rpartition("</think>")[2]
    text = _SPELLED.sub(
        lambda card: _RANKS.get(card[1].lower(), card[1]) + card[2][0].upper(), text
    )
    text = re.sub(r"[^\S\n]+", " ", _FILLER.sub("", text))
    _, *labelled = _LABEL.split(text)
    found = _opening_move(labelled[-1]) if labelled else _last_move(text)
    return found[0].replace("-", " ") if found else None


def _opening_move(text: str) -> re.Match[str] | None:
    return _MOVE.match(_LEAD_IN.sub("", text, count=1))


def _last_move(text: str) -> re.Match[str] | None:
    """The last on a line of its own; else the last of all, unless it goes on to speak of others."""
    for line in reversed(text.splitlines()):
        if alone := _MOVE.fullmatch(line.strip(" .!'")):
            return alone
    if not (mentioned := list(_MOVE.finditer(text))):
        return None
    last = mentioned[-1]
    verb = last[0].split()[0].lower()
    rest = text[last.end() :].lower().replace(f"to {verb}", "")  # which only gives its purpose
    return None if _VERB.search(rest) else last
