"""The rules that a page may ask for: those on offer, at any table, with any options."""

from typing import Any

from pydantic import BaseModel

from rummy_agents.text import explain_rules
from rummy_app.table.roster import Roster
from rummy_app.table.saved_match import SEAT
from rummy_app.table.seating import possible_tables, table_rules
from rummy_app.web.option_names import LABELS, rules_in_words
from rummy_app.web.responses import original_name
from rummy_env import Rules
from rummy_env.errors import unknown
from rummy_env.inputs import integer, known_keys

_OFFERED = ("classic", "family", "pagat", "house")  # matches of `mini` seldom end


class ChosenRules(BaseModel):
    rules: str
    partners: bool = False
    options: dict[str, Any] = {}


class ChosenTable(ChosenRules):
    players: int


class RulesMenu:
    def __init__(self, roster: Roster, first_rules: str) -> None:
        self._roster = roster
        self._sources = list(dict.fromkeys([first_rules, *_OFFERED]))
        self._tables = [
            [self._table(rules) | {"usual": rules.to_dict()} for rules in possible_tables(source)]
            for source in self._sources
        ]

    def offer(self) -> dict[str, Any]:
        """`tables` has a list for each of the `rules`; `fields` describes a form of options."""
        limits = Rules.limits()
        fields = [{"name": name, "label": label, **limits[name]} for name, label in LABELS.items()]
        return {"rules": self._sources, "tables": self._tables, "fields": fields}

    def rules_of(self, chosen: ChosenRules, players: int) -> Rules:
        source = original_name(chosen.rules, self._sources)
        if source not in self._sources:  # never a file that a page names
            raise unknown("rules", source, self._sources)
        rules = table_rules(source, players, chosen.partners)
        options, limits = known_keys("option", chosen.options, LABELS), Rules.limits()
        for name, value in options.items():
            if "low" in limits[name]:  # checked here, so that the error has the form's label
                integer(f"“{LABELS[name]}”", value, **limits[name])
        return rules.changed(**options)

    def describe(self, chosen: ChosenTable) -> Any:
        rules = self.rules_of(chosen, chosen.players)
        told = {"name": rules_in_words(rules), "rulebook": explain_rules(rules)}
        return self._table(rules) | told | {"options": rules.to_dict(), "pack": rules.pack}

    def _table(self, rules: Rules) -> dict[str, Any]:
        return {
            "players": rules.players,
            "partners": rules.partners,
            "partner": rules.seats_of(rules.side_of(SEAT))[-1] if rules.partners else None,
            "offer": self._roster.offer(),
        }
