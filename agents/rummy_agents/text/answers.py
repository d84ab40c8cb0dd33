"""Finding the move in a language model's answer."""

import re

from rummy_env import IllegalMove, Move, View, legal_move

MAX_ANSWER = 20_000  # characters, counted from the end
_PIPS = ("two", "three", "four", "five", "six", "seven", "eight", "nine")
_RANKS = {word: str(number) for number, word in enumerate(_PIPS, start=2)}
_RANKS |= {"ten": "T", "jack": "J", "queen": "Q", "king": "K", "ace": "A"}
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
_FLAGS = re.IGNORECASE | re.MULTILINE
# At the start of a line or a sentence, so not in "the reason for this move:".
_LABEL = re.compile(
    r"(?:^|[.!?,{] )[^\w\n]*(?:(?:final|best|chosen) )?(?:move|answer|action)(?: is)? ?:", _FLAGS
)
_DECLARATION = re.compile(
    r"\bI(?:['\u2019]ll| will| shall| choose| play| am going to)\b|\blet me\b|\bso:"
    r"|\bI(?= (?:draw|take|meld|lay|discard|pass)\b)",
    _FLAGS,
)
_LEAD_IN = re.compile(
    r"\W*(?:I(?:['\u2019]ll| will| shall)? )?(?:(?:choose|play) )?(?:to )?", re.IGNORECASE
)
_END_OF_SENTENCE = re.compile(r"[.!?\n]")
_OF_THE_PILE = re.compile(r"[\w ]*\b(?:pile|discards?)\b", re.IGNORECASE)


def legal_move_in(answer: str, view: View) -> Move:
    if (text := find_move(answer)) is None:
        raise IllegalMove("it names no move in the notation above")
    return legal_move(view, text)


def find_move(answer: str) -> str | None:
    """The move that an answer states, or None if that cannot be read.

    A move that was only mentioned never stands in for it, and what is legal plays no part.
    """
    _, _, text = answer[-MAX_ANSWER:].rpartition("</think>")
    text, _, _ = text.partition("<think>")  # thinking that was cut off
    text = _SPELLED.sub(
        lambda card: _RANKS.get(card[1].lower(), card[1]) + card[2][0].upper(), text
    )
    text = re.sub(r"[^\S\n]+", " ", _FILLER.sub("", text))
    _, *labelled = _LABEL.split(text)
    found = _opening_move(labelled[-1]) if labelled else _unlabelled_move(text)
    return found.replace("-", " ") if found else None


def _opening_move(text: str) -> str | None:
    """The move that a text begins with, unless what follows makes it another."""
    text = _LEAD_IN.sub("", text, count=1)
    if not (found := _MOVE.match(text)):
        return None
    rest = text[found.end() :]
    if rest.lower().startswith(" or ") or (found[0].lower() == "draw" and _OF_THE_PILE.match(rest)):
        return None
    return found[0]


def _unlabelled_move(text: str) -> str | None:
    """The only move on a line of its own, or else the one that "I will" or the like introduces."""
    *earlier, last = _DECLARATION.split(text)
    lines = (line.strip(" .!'") for line in last.splitlines())
    alone = {line.upper(): line for line in lines if _MOVE.fullmatch(line)}
    if alone:
        return alone.popitem()[1] if len(alone) == 1 else None
    _, *later_sentences = _END_OF_SENTENCE.split(last)
    if not earlier or any(map(_MOVE.search, later_sentences)):  # it may have changed its mind
        return None
    return _opening_move(last)
