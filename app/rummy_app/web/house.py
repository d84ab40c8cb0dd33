"""The rules that a page may ask for: those on offer, at any table, with any options."""

from typing import Any

from pydantic import BaseModel

from rummy_app.table.roster import Roster
from rummy_app.table.rulebook import LABELS, explain, option_fields
from rummy_app.table.saved_match import SEAT
from rummy_app.table.seating import possible_tables, table_rules
from rummy_app.web.names import original_name
from rummy_env import Rules
from rummy_env.errors import unknown
from rummy_env.inputs import known_keys


class ChosenRules(BaseModel):
    rules: str
    partners: bool = False
    options: dict[str, Any] = {}


class ChosenTable(ChosenRules):
    players: int


class House:
    def __init__(self, roster: Roster, first_rules: str) -> None:
        self._roster = roster
        self._sources = list(dict.fromkeys([first_rules, "classic", "family", "pagat", "house"]))
        self._tables = [list(map(self._table, possible_tables(one))) for one in self._sources]

    def offer(self) -> dict[str, Any]:
        """`tables` has a list for each of the `rules`."""
        return {"rules": self._sources, "tables": self._tables, "fields": option_fields()}

    def rules_of(self, chosen: ChosenRules, players: int) -> Rules:
        source = original_name(chosen.rules, self._sources)
        if source not in self._sources:  # never a file that a page names
            raise unknown("rules", source, self._sources)
        rules = table_rules(source, players, chosen.partners)
        if not chosen.options:
            return rules
        return rules.changed(**known_keys("option", chosen.options, LABELS))

    def describe(self, chosen: ChosenTable) -> Any:
        rules = self.rules_of(chosen, chosen.players)
        told = {"name": str(rules), "options": rules.to_dict(), "rulebook": explain(rules)}
        return self._table(rules) | told

    def _table(self, rules: Rules) -> dict[str, Any]:
        return {
            "players": rules.players,
            "partners": rules.partners,
            "partner": rules.seats_of(rules.side_of(SEAT))[-1] if rules.partners else None,
            "offer": self._roster.offer(),
        }
