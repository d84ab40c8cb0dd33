"""The rules that a page may ask for: those on offer, at any table, with any options."""

from typing import Any

from pydantic import BaseModel

from rummy_agents.text import explain_rules
from rummy_app.table.roster import Roster
from rummy_app.table.saved_match import SEAT
from rummy_app.table.seating import possible_tables, table_rules
from rummy_app.web.responses import original_name
from rummy_env import Rules
from rummy_env.errors import unknown
from rummy_env.inputs import known_keys

# Every option but `players` and `partners`, which go with the seating.
LABELS = {
    "target": "Points that win the match",
    "hand_size": "Cards dealt to each player",
    "decks": "Decks",
    "jokers": "Jokers",
    "ranks": "Ranks in the deck, from the ace up",
    "suits": "Suits in the deck",
    "free_top_card": "The top discard may be taken and kept",
    "take_back": "Your own discards may be taken back and kept",
    "take_for_lay_off": "A card may be taken just to lay it off",
    "ace_high": "Q-K-A is a run",
    "boathouse": "Going out must end with a discard",
    "rummy_call": "A discard that fits a meld can be called",
    "pile_call": "Any playable card in the pile can be called",
    "refill_stock": "The pile becomes a new stock",
    "play_past_stock": "Play goes on when the stock is empty",
    "stock_out_penalty": "Hands count even if nobody is out",
    "ace_points": "Points for an ace",
    "low_ace_points": "Points for an ace below a 2",
    "pip_points": "What 2 to 9 count",
    "opening_points": "Points in one deal to start scoring",
    "going_out_bonus": "Bonus for going out",
    "stalemate_turns": "Idle turns that end a deal (0: none)",
    "max_turns": "Most turns in a deal",
    "max_deals": "Most deals in a match",
}
_OFFERED = ("classic", "family", "pagat", "house", "mini")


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
        self._tables = [list(map(self._table, possible_tables(one))) for one in self._sources]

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
        return rules.changed(**known_keys("option", chosen.options, LABELS))

    def describe(self, chosen: ChosenTable) -> Any:
        rules = self.rules_of(chosen, chosen.players)
        told = {"name": str(rules), "options": rules.to_dict(), "rulebook": explain_rules(rules)}
        return self._table(rules) | told | {"pack": rules.pack}

    def _table(self, rules: Rules) -> dict[str, Any]:
        return {
            "players": rules.players,
            "partners": rules.partners,
            "partner": rules.seats_of(rules.side_of(SEAT))[-1] if rules.partners else None,
            "offer": self._roster.offer(),
        }
