"""The rules in words, for a person at the table and for a language model alike."""

from collections.abc import Iterator

from rummy_env import Rules


def explain_rules(rules: Rules) -> dict[str, list[str]]:
    """Sentences that explain the game to a new player, as a list under each heading.

    Options that are off are not mentioned.

    Examples:
        >>> explain_rules(Rules())["Melds"][0]
        'A set is three or four cards of one rank, in different suits.'
    """
    parts = {"The aim": _aim, "Melds": _melds, "A turn": _turn, "The end": _end, "Points": _points}
    return {heading: list(part(rules)) for heading, part in parts.items()}


def _aim(rules: Rules) -> Iterator[str]:
    yield (
        "Score by putting cards on the table. After a deal, whoever leads alone with "
        f"{rules.target} points or more wins the match."
    )
    pack = "one deck" if rules.decks == 1 else "two decks"
    if len(rules.pack) < 52:
        *others, last = ("clubs", "diamonds", "hearts", "spades")[: rules.suits]
        suits = f"{', '.join(others)} and {last}" if others else last
        pack = f"a deck of {len(rules.pack)}: only ace to {rules.pack[-1].rank} of {suits}"
    if rules.jokers:
        pack += " and 1 joker" if rules.jokers == 1 else f" and {rules.jokers} jokers"
    yield f"Each player gets {rules.hand_size} cards, from {pack}."
    if rules.partners:
        yield "Opposite seats are partners: they share a score, but not their cards."


def _melds(rules: Rules) -> Iterator[str]:
    if rules.suits >= 3:
        size = "three or four" if rules.suits > 3 else "three"
        yield f"A set is {size} cards of one rank, in different suits."
    aces = "A-2-3 and Q-K-A are runs" if rules.ace_high else "A-2-3 is a run; Q-K-A is not"
    aces = f"{aces}. K-A-2 never is" if rules.ranks == 13 else "An ace is low"
    if rules.ranks >= 3:
        size = "three or more" if rules.ranks > 3 else "three"
        yield f"A run is {size} cards in sequence in one suit. {aces}."
    yield "Anyone may lay a card off on any meld, and scores that card."
    if rules.jokers:
        yield "A joker stands for one card that you name. A new meld of three has one at most."


def _turn(rules: Rules) -> Iterator[str]:
    yield "Draw from the stock, or take a card from the pile with all the cards above it."
    use = "meld it or lay it off" if rules.take_for_lay_off else "put it in a new meld"
    yield f"You owe the deepest card that you take: {use} at once."
    if rules.free_top_card:
        yield "The top card alone is free: you may keep it, but not discard it in that turn."
    if rules.free_top_card and not rules.take_back:
        yield "A card that you have discarded in this deal is never free to you: you owe it."
    yield "Meld and lay off as much as you like, then discard one card."
    if rules.rummy_call:
        yield "If a discard fits a meld, another player may call Rummy, lay it off and score it."
    if rules.pile_call:
        yield (
            "If a discard leaves a card in the pile that can be tabled with no help from a hand, "
            "another player may call it, take it with the cards above, and play a whole turn."
        )


def _end(rules: Rules) -> Iterator[str]:
    last = "must be discarded" if rules.boathouse else "may be tabled or discarded"
    yield f"A deal ends when a player goes out, by emptying their hand. The last card {last}."
    if rules.refill_stock:
        yield "When the stock is empty, the pile under its top card is shuffled into a new one."
    if rules.play_past_stock:
        yield "With no stock left, take a card that you can table, or pass and end the deal."
    else:
        yield "It also ends when a turn cannot begin because there is no stock left."
    if rules.stalemate_turns:
        yield (
            f"{rules.stalemate_turns} turns in a row that only take the top discard, and table "
            "nothing, end it in a stalemate."
        )
    yield f"A deal stops after {rules.max_turns} turns, and a match after {rules.max_deals} deals."


def _points(rules: Rules) -> Iterator[str]:
    pips = "their face value" if rules.pip_points == "face" else "5"
    ace = str(rules.ace_points)
    if rules.low_ace_points != rules.ace_points:
        ace += f", but {rules.low_ace_points} below a 2"
    joker = " A joker counts 15." if rules.jokers else ""
    ranks = [card.rank.replace("T", "10") for card in rules.pack[: rules.ranks]]
    low, high = (
        " to ".join(dict.fromkeys(some[:1] + some[-1:])) for some in (ranks[1:9], ranks[9:])
    )
    others = "".join(
        f"{cards} count {worth}, " for cards, worth in ((low, pips), (high, 10)) if cards
    )
    yield f"{others}{'and an' if others else 'An'} ace {ace}.{joker}"
    hands = "" if rules.stock_out_penalty else " If nobody is out, hands do not count."
    yield f"A deal scores the points that you tabled, less those left in your hand.{hands}"
    if rules.going_out_bonus:
        yield f"Going out earns {rules.going_out_bonus} more."
    if rules.opening_points:
        yield f"Your deals count as 0 until one scores {rules.opening_points} or more."
