from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter, Token

from rummy_app.commands import flags
from rummy_app.commands.results import print_result

if TYPE_CHECKING:
    from rummy_env import View


def _whole_numbers(hint: Any, tokens: Sequence[Token]) -> list[int]:
    return [flags.whole_number(hint, [token]) for token in tokens]


def _list_for_each_use(_: Any, tokens: Sequence[Token]) -> list[list[str]]:
    """`--known AH 2C --known -` gives `[["AH", "2C"], []]`."""
    lists: list[list[str]] = []
    for token in tokens:
        if token.index == 0:
            lists.append([])
        if token.value != "-":
            lists[-1].append(token.value)
    return lists


_SEVERAL = Parameter(metavar="CARD...", consume_multiple=1)
Card = Annotated[str, Parameter(metavar="CARD")]
Cards = Annotated[list[str], _SEVERAL]
CardLists = Annotated[list[list[str]], _SEVERAL, Parameter(converter=_list_for_each_use)]
Numbers = Annotated[list[int], _SEVERAL, Parameter(metavar="N...", converter=_whole_numbers)]
_GROUP = Group(
    "The position as flags",
    help="These replace parts of POSITION. You are seat 0, and the others follow in playing order.",
)


@Parameter(name="*", group=_GROUP)
@dataclass(frozen=True, kw_only=True)
class PositionFlags:
    hand: Cards | None = None
    """Your cards, as in `7C 7D KS`."""
    others: Numbers | None = None
    """How many cards each other seat holds."""
    pile: Cards | None = None
    """The discards, oldest first."""
    melds: Annotated[CardLists | None, Parameter(name="--meld")] = None
    """A meld on the table. Repeat the flag for each meld."""
    known: CardLists | None = None
    """The cards that another seat took from the pile and still holds. Repeat the flag for each
    other seat, with `-` for none."""
    thrown: CardLists | None = None
    """Your discards in this deal. Repeat the flag for the other seats, with `-` for none."""
    melded: Numbers | None = None
    """Each seat's points on the table, yours first."""
    totals: Numbers | None = None
    """Each seat's points from earlier deals, yours first."""
    phase: Annotated[str | None, Parameter(metavar="PHASE")] = None
    """`draw`, which is the default; `play`, once you have drawn or taken; or `call`."""
    owed: Card | None = None
    """The card that you took from the pile and must put on the table."""
    barred: Card | None = None
    """The top discard that you took and may not discard in this turn."""
    discarder: flags.Integer | None = None
    """The seat whose discard you may call."""

    def changes_to(self, position: dict[str, Any]) -> dict[str, Any]:
        """The keys of the position that these flags set."""
        changes = flags.given(**vars(self))
        hands = position.get("hands")
        if not (isinstance(hands, list) and hands):
            hands = [""]
        if self.hand or self.others:
            hands = [changes.pop("hand", hands[0]), *changes.pop("others", hands[1:])]
            changes["hands"] = hands
        if self.known:
            changes["known"] = [[], *self.known]  # the flag begins at seat 1
        for key in changes.keys() & {"known", "thrown"}:
            changes[key] = changes[key] + [[]] * (len(hands) - len(changes[key]))
        if "phase" not in position and self.phase is None:
            if self.owed or self.barred:
                changes["phase"] = "play"
            elif self.discarder is not None:
                changes["phase"] = "call"
        return changes


_NO_FLAGS = PositionFlags()


def advise(
    position: flags.Name | None = None,
    /,
    *,
    rules: flags.RulesName | None = None,
    moves: flags.Integer = 5,
    samples: flags.Integer = 256,
    adviser: flags.AgentName = "champion",
    seed: flags.Integer = 0,
    json: flags.Json = False,
    table: PositionFlags = _NO_FLAGS,
) -> None:
    """List the best moves in a position, with their values in points.

    For example: `rummy advise --hand KC KD 4H --others 9 --pile 2S KH`

    The rules are `classic`, unless `--rules` or the position names others.

    Args:
        position: A JSON or TOML file, or JSON itself, such as
            `{"hands": ["7C 7D KS", 9], "pile": "2S 7H"}`.
        moves: How many moves to list.
        samples: How many times the cards that you cannot see are dealt afresh to try each move.
        adviser: The agent that plays the moves out.
        seed: Decides how those cards are dealt.
    """
    from rummy_agents import review
    from rummy_env.render import Scene, render

    view = _view(position, table, rules)
    advice = review.advise(view, adviser, moves=moves, samples=samples, seed=seed)
    if not json:  # the table as it was understood, so that a slip shows
        names = [f"seat {seat}" for seat in range(view.rules.players)]
        names[view.seat] = "you"
        print(render(Scene(view, names=names), "text"))
    print_result(advice, json)


def _view(source: flags.Name | None, table: PositionFlags, rules: flags.Name | None) -> "View":
    from rummy_agents.review import read_position, view_of
    from rummy_env import InputError
    from rummy_env.inputs import parse_json

    if source is None and not (table.hand and table.others):
        raise InputError(
            "give a POSITION file, or at least --hand and --others, as in: rummy advise --hand 7C "
            "7D KS --others 9 --pile 2S 7H"
        )
    text = "{}" if source is None else str(source)
    file_or_keys = parse_json(text) if text.lstrip().startswith("{") else text
    position = read_position(file_or_keys)
    changes = table.changes_to(position)
    if not changes:
        return view_of(file_or_keys, rules)  # whose errors name the file
    if changes.keys() & {"hands", "known", "thrown"} and position.get("to_move", 0) != 0:
        raise InputError(
            "--hand, --others, --known and --thrown are for seat 0: edit the position instead"
        )
    return view_of(position | changes, rules)
