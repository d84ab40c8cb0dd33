"""How many sit at a table, and who."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rummy_app.table.roster import DEFAULT_AGENT
from rummy_env import MAX_PLAYERS, InputError, Rules


def seat_opponents(source: str, named: Sequence[str]) -> tuple[Rules, list[str]]:
    """The rules, and an agent for each other seat. The last one named fills any seats left."""
    rules = _rules_for_at_least(source, max(len(named) + 1, 2))
    filler = named[-1] if named else DEFAULT_AGENT
    return rules, [*named, *[filler] * (rules.players - 1 - len(named))]


def _rules_for_at_least(source: str, players: int) -> Rules:
    try:
        return Rules.load(source, players)
    except InputError:
        with contextlib.suppress(InputError):
            if (paired := Rules.load(source, sides=max((players + 1) // 2, 2))).partners:
                return paired
        if (fixed := Rules.load(source)).players > players:
            return fixed
        raise


def table_rules(source: str, players: int, partners: bool) -> Rules:
    """`partners` adds partnerships to rules that lack them."""
    rules = Rules.load(source, players)
    return replace(rules, partners=True) if partners else rules


def possible_tables(source: str) -> Iterator[Rules]:
    """The rules at each size of table that they allow, without partners and then with."""
    for partners in (False, True):
        for players in range(2, MAX_PLAYERS + 1):
            with contextlib.suppress(InputError):
                if (rules := table_rules(source, players, partners)).partners == partners:
                    yield rules
