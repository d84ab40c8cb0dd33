"""How many sit at a table, and who."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rummy_app.table.roster import DEFAULT_AGENT
from rummy_env import MAX_PLAYERS, InputError, Rules


def seat_opponents(source: str, named: Sequence[str]) -> tuple[Rules, list[str]]:
    """The rules, and an agent for each other seat. The last one named fills any seats left."""
    rules = _rules_for_at_least(source, max(len(named) + 1, 2))
    filler = named[-1] if named else DEFAULT_AGENT
    empty_seats = rules.players - 1 - len(named)
    return rules, list(named) + [filler] * empty_seats


def _rules_for_at_least(source: str, players: int) -> Rules:
    try:
        return Rules.load(source, players)
    except InputError:  # the rules may need whole partnerships, or name a larger table
        with contextlib.suppress(InputError):
            paired = Rules.load(source, sides=max(math.ceil(players / 2), 2))
            if paired.partners:
                return paired
        fixed = Rules.load(source)
        if fixed.players > players:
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
                rules = table_rules(source, players, partners)
                if rules.partners == partners:
                    yield rules
