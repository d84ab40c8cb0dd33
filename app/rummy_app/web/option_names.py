"""What the pages call the options of the rules."""

from rummy_env import Rules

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
    "ace_high": "An ace may follow a king",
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


def rules_in_words(rules: Rules) -> str:
    """Such as `classic, 2 players; jokers: 2`."""
    preset, _, _ = str(rules).partition(",")
    usual = Rules.preset(preset, players=rules.players)
    table = f"{preset}, {rules.players} players" + (" in partnerships" if rules.partners else "")
    changes = [
        f"{label[0].lower()}{label[1:]}: {_value_in_words(getattr(rules, name))}"
        for name, label in LABELS.items()
        if getattr(rules, name) != getattr(usual, name)
    ]
    return "; ".join([table, *changes])


def _value_in_words(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value
