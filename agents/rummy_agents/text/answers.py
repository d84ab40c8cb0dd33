"""Finding the moves in a language model's answer."""

import contextlib
import itertools
import json
import re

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
_FILLER = re.compile(r"[*`\"\[\]]|\\text\w*|\b(?:the|my|top|and)\b", re.IGNORECASE)
_FLAGS = re.IGNORECASE | re.MULTILINE
_NAMES = r"(?:(?:final|best|chosen)[ _]?)?(?:moves?|answer|actions?)"
# At the start of a line or a sentence, so not in "the reason for this move:".
_LABEL = re.compile(rf"(?:^|[.!?,{{])[^\w\n]*{_NAMES}(?: is)? ?:", _FLAGS)
_OPENING_LABEL = re.compile(rf"[<\[]{_NAMES}[>\]]|\\boxed\{{", _FLAGS)
_CLOSING_LABEL = re.compile(rf"[<\[]/{_NAMES}[>\]]", _FLAGS)
_OPENING_TAG = re.compile(r"[<\[](?!draw|pass|joker)[a-z_]{4,}[>\]]", _FLAGS)  # not a card or move
_CLOSING_TAG = re.compile(r"[<\[]/\w+[>\]]")
_SECOND_THOUGHTS = re.compile(
    r"(?:^|[.!?,] )(?:no[,.!]|(?:but|wait|actually|however|on second thoughts?)\b)", _FLAGS
)
_REASON = re.compile(r"\b(?:because|since|rather than|instead of|reason[\w ]{,20}:)[^.\n]*", _FLAGS)
_DECLARATION = re.compile(
    r"\bI(?:['\u2019]ll| will| shall| choose| play| am going to)\b|\blet me\b|\bso:"
    r"|\bI(?= (?:draw|take|meld|lay|discard|pass)\b)",
    _FLAGS,
)
_LEAD_IN = re.compile(
    r"\W*(?:I(?:['\u2019]ll| will| shall)? )?(?:(?:choose|play) )?(?:to )?", re.IGNORECASE
)
_OF_THE_PILE = re.compile(r"[\w ]*\b(?:pile|discards?)\b", re.IGNORECASE)
_NEXT_MOVE = re.compile(r"(?:[\s,;>→-]|\bthen\b|\b\d{1,2}[.)])*", re.IGNORECASE)


def read_moves(answer: str) -> list[str]:
    """The moves that an answer settles on, in order, or none if that cannot be read.

    A move that was only mentioned never stands in for them, and what is legal plays no part.

    >>> read_moves("Not a draw.\\nMove: take 1, meld KC KD KH, then discard the four of hearts")
    ['take 1', 'meld KC KD KH', 'discard 4H']
    """
    return _moves_at(_last_statement(_final_thoughts(answer)))


def offers_several(answer: str) -> bool:
    """Whether it labels different moves as its answer, without taking any back."""
    _, *labelled = _LABEL.split(_final_thoughts(answer))
    offers = (_leading_moves(_LEAD_IN.sub("", text, count=1))[0] for text in labelled)
    return len({" ".join(moves).lower() for moves in offers if moves}) > 1


def _final_thoughts(answer: str) -> str:
    text = _SPELLED.sub(
        lambda card: _RANKS.get(card[1].lower(), card[1]) + card[2][0].upper(),
        _conclusion(answer[-MAX_ANSWER:]),
    )
    return _SECOND_THOUGHTS.split(re.sub(r"[^\S\n]+", " ", _FILLER.sub("", text)))[-1]


def _leading_moves(statement: str) -> tuple[list[str], str]:
    """And the text after them."""
    moves, end = list[str](), 0
    while found := _MOVE.match(statement, _NEXT_MOVE.match(statement, end).end()):  # type: ignore[union-attr]
        moves.append(found[0])
        end = found.end()
    return moves, statement[end:]


def _moves_at(statement: str) -> list[str]:
    moves, rest = _leading_moves(statement)
    named = [move.lower() for move in moves]
    if rest.lower().startswith(" or ") or (named[-1:] == ["draw"] and _OF_THE_PILE.match(rest)):
        return []
    if any(other.lower() not in named for other in _MOVE.findall(_REASON.sub("", rest))):
        return []
    return [move.replace("-", " ") for move, _ in itertools.groupby(moves)]


def _conclusion(answer: str) -> str:
    """Without its thinking. Whatever is in a tag counts as that, unless the tag says `answer`."""
    with contextlib.suppress(ValueError, RecursionError, AttributeError, StopIteration):
        fields = json.loads(answer.strip(" \n`").removeprefix("json")).items()
        answer = next(f"Move: {value}" for key, value in fields if re.fullmatch(_NAMES, key, re.I))
        answer = answer.replace("'", "")  # of a list
    answer = _CLOSING_LABEL.sub("\n", _OPENING_LABEL.sub("\nMove: ", answer))
    parts = [part for part in _CLOSING_TAG.split(answer) if part.strip()]
    return _OPENING_TAG.split(parts[-1])[0] if parts else ""


def _last_statement(text: str) -> str:
    """The text from the last label on, or from the only move on a line of its own, or from the
    last "I will" or the like."""
    *earlier, last = _LABEL.split(text)
    if not earlier:
        *earlier, last = _DECLARATION.split(text)
        lines = [line.strip(" .!'") for line in last.splitlines()]
        alone = next((at for at, line in enumerate(lines) if _MOVE.fullmatch(line)), None)
        if alone is not None:
            return "\n".join(lines[alone:])
    return _LEAD_IN.sub("", last, count=1) if earlier else ""
