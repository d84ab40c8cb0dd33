"""A slow, plain statement of the rules, to check the engine against.

It shares no code with the engine. Cards are strings like "7H" and moves are their text. Dead ends
are found by searching the rest of the turn, so no case analysis can be wrong in both places.

A joker is "JK" until it is tabled, and from then on "JK=7H". `face` gives the card that a tabled
card stands for, and `as_held` the card that it was in the hand.
"""

from collections import Counter
from itertools import combinations
from typing import NamedTuple

RANKS = "A23456789TJQK"
SUITS = "CDHS"
PACK = [rank + suit for suit in SUITS for rank in RANKS]
JOKER = "JK"
ORDER = {card: place for place, card in enumerate([*PACK, JOKER])}
DEEPEST_TAKE = 102

CLASSIC = {
    "players": 2,
    "decks": None,  # This and the hand size follow from the number of players.
    "hand_size": None,
    "target": 500,
    "free_top_card": True,
    "take_for_lay_off": True,
    "ace_high": True,
    "low_ace_points": 1,
    "pip_points": "face",
    "boathouse": False,
    "opening_points": 0,
    "refill_stock": False,
    "stock_out_penalty": False,
    "rummy_call": False,
    "max_turns": 200,
    "max_deals": 100,
    "jokers": 0,
    "pile_call": False,
    "play_past_stock": False,
    "stalemate_turns": 0,
    "partners": False,
    "ace_points": 15,
    "going_out_bonus": 0,
    "take_back": False,
    "ranks": 13,
    "suits": 4,
}
FAMILY = CLASSIC | {
    "free_top_card": False,
    "take_for_lay_off": False,
    "low_ace_points": 15,
    "boathouse": True,
}
PAGAT = CLASSIC | {
    "stock_out_penalty": True,
    "jokers": None,  # Two for each deck.
    "pile_call": True,
    "play_past_stock": True,
    "stalemate_turns": 20,
}
MINI = CLASSIC | {
    "ranks": 3,
    "suits": 3,
    "hand_size": 2,
    "free_top_card": False,
    "stock_out_penalty": True,
    "target": 100,
}
PRESETS = {"classic": CLASSIC, "family": FAMILY, "pagat": PAGAT, "mini": MINI}


def options(preset="classic", **overrides):
    """All the options, resolved."""
    unknown = overrides.keys() - CLASSIC.keys()
    if unknown:
        raise ValueError(f"unknown options: {sorted(unknown)}")
    rules = PRESETS[preset] | overrides
    if rules["decks"] is None:
        two_decks_from = 5 if preset == "pagat" else 6
        rules["decks"] = 2 if rules["players"] >= two_decks_from else 1
    if rules["jokers"] is None:
        rules["jokers"] = 2 * rules["decks"]
    if rules["hand_size"] is None:
        rules["hand_size"] = 13 if rules["players"] == 2 else 7
    return rules


def deck_of(rules):
    """One of each card that exists, jokers apart: the lowest ranks of the first suits."""
    ranks = RANKS[: rules["ranks"]]
    suits = SUITS[: rules["suits"]]
    return [rank + suit for suit in suits for rank in ranks]


def all_cards_of(rules):
    return deck_of(rules) * rules["decks"] + [JOKER] * rules["jokers"]


def check_deck(rules):
    """Raise ValueError unless the rules allow this deck, and hands of this size from it."""
    for name, least, most in [("ranks", 3, 13), ("suits", 1, 4), ("hand_size", 2, 20)]:
        if not least <= rules[name] <= most:
            raise ValueError(f"{name} must be {least} to {most}")
    is_short = deck_of(rules) != PACK
    if is_short and (rules["decks"] != 1 or rules["jokers"] != 0):
        raise ValueError("a short deck is a single one without jokers")
    in_hands = rules["players"] * rules["hand_size"]
    in_stock = len(all_cards_of(rules)) - in_hands - 1
    if in_stock < 1:
        raise ValueError("a deal would leave no stock")


# Cards and melds. A meld is a list of cards: a set in suit order, a run from low to high.


def face(card):
    return card[-2:]


def as_held(card):
    return card[:2]


def joker_as(card):
    return f"{JOKER}={card}"


def in_order(cards):
    """By suit and rank. A named joker stands where its card would, and the others come last."""
    return sorted(cards, key=lambda card: ORDER[face(card)])


def without(cards, gone):
    """The cards, less one copy of each card in `gone` that is among them."""
    left = list(cards)
    for card in gone:
        if card in left:
            left.remove(card)
    return left


def is_set(meld):
    return face(meld[0])[0] == face(meld[1])[0]


def every_new_meld(ace_high):
    """Each meld of three cards: as it is, and with a joker in each of its places."""
    ladder = RANKS + "A" if ace_high else RANKS
    sets = [[rank + suit for suit in suits] for rank in RANKS for suits in combinations(SUITS, 3)]
    runs = [
        [rank + suit for rank in ladder[start : start + 3]]
        for suit in SUITS
        for start in range(len(ladder) - 2)
    ]
    with_a_joker = [
        [joker_as(card) if card == missing else card for card in meld]
        for meld in sets + runs
        for missing in meld
    ]
    return sets + runs + with_a_joker


def openings(meld, ace_high):
    """Each (card, way) that could be laid off on this meld, named jokers included."""
    natural = natural_openings([face(card) for card in meld], ace_high)
    return natural + [(joker_as(card), way) for card, way in natural]


def natural_openings(meld, ace_high):
    if is_set(meld):
        rank = meld[0][0]
        return [(rank + suit, "set") for suit in SUITS if rank + suit not in meld]
    bottom, top, suit = meld[0][0], meld[-1][0], meld[0][1]
    found = []
    # An ace closes its end of a run, which is why no run turns the corner.
    if bottom != "A":
        found.append((RANKS[RANKS.index(bottom) - 1] + suit, "low"))
    if top == "K":
        if ace_high:
            found.append(("A" + suit, "high"))
    elif top != "A":
        found.append((RANKS[RANKS.index(top) + 1] + suit, "high"))
    return found


def extended(meld, card, way):
    if way == "low":
        return [card, *meld]
    if way == "high":
        return [*meld, card]
    return in_order([*meld, card])


class Turn(NamedTuple):
    """All that decides how a turn can go on. The search makes new ones and changes none."""

    hand: list
    melds: list
    owed: str | None
    barred: str | None


class Referee:
    """One match, played on from a position."""

    def __init__(self, rules, position):
        # Resolved rules that lack an option are older than it, and mean the game as it was then.
        self.rules = rules = CLASSIC | {"take_back": True} | rules
        check_deck(rules)
        self.players = rules["players"]
        if rules["partners"]:
            half = self.players // 2
            self.sides = [[seat, seat + half] for seat in range(half)]
        else:
            self.sides = [[seat] for seat in range(self.players)]
        self.deck = set(deck_of(rules))
        self.all_cards = all_cards_of(rules)
        melds = [m for m in every_new_meld(rules["ace_high"]) if set(map(face, m)) <= self.deck]
        # Each new meld, with the three different cards that it takes from a hand.
        self.new_melds = [(m, set(map(as_held, m))) for m in melds]
        self.new_melds_with = {
            card: [(meld, needs) for meld, needs in self.new_melds if card in needs]
            for card in ORDER
        }

        self.hands = [hand.split() for hand in position["hands"]]
        self.pile = position.get("pile", "").split()
        self.stock = position.get("stock", "").split()
        self.melds = [meld.split() for meld in position.get("melds", [])]
        self.melded = list(position.get("melded", [0] * self.players))
        self.totals = list(position.get("totals", [0] * self.players))
        self.opened = list(position.get("opened", [False] * self.players))
        self.known = [cards.split() for cards in position.get("known", [""] * self.players)]
        # The distinct cards that each seat has discarded in this deal, wherever they are now.
        self.thrown = [set(cards.split()) for cards in position.get("thrown", [""] * self.players)]
        self.to_move = position.get("to_move", 0)
        self.phase = position.get("phase", "draw")
        self.owed = position.get("owed")
        self.barred = position.get("barred")
        self.discarder = position.get("discarder")
        self.turns = position.get("turns", 0)
        self.deals = position.get("deals", 0)
        self.idle_turns = position.get("idle_turns", 0)
        self.deal_scores = []
        self.ending = None  # Why the last deal ended: "out", "stock", "stalemate" or "turn_cap".

        self._check_cards()
        rest = without(self.all_cards, self._cards_in_play())
        if position.get("rest", "stock") == "stock":
            self.stock = self.stock + rest
        else:
            self.pile = rest + self.pile

    def _check_cards(self):
        """Raise ValueError if the position names a card that does not exist, or one too often."""
        in_play = self._cards_in_play()
        named = set(in_play).union(*self.known, *self.thrown)
        named |= {self.owed, self.barred} - {None}
        foreign = named - set(self.all_cards)
        if foreign:
            raise ValueError(f"not in the deck: {sorted(foreign)}")
        surplus = without(in_play, self.all_cards)
        if surplus:
            raise ValueError(f"named too often: {sorted(surplus)}")

    @property
    def over(self):
        return self.phase == "over"

    @property
    def winners(self):
        """The seats of the side that has won the match, or an empty list."""
        return self._leaders_at_target() if self.over else []

    @property
    def winner(self):
        return min(self.winners, default=None)

    def position(self):
        return {
            "hands": [" ".join(in_order(hand)) for hand in self.hands],
            "pile": " ".join(self.pile),
            "stock": " ".join(self.stock),
            "melds": [" ".join(meld) for meld in self.melds],
            "melded": list(self.melded),
            "totals": list(self.totals),
            "opened": list(self.opened),
            "known": [" ".join(in_order(cards)) for cards in self.known],
            "thrown": [" ".join(in_order(cards)) for cards in self.thrown],
            "to_move": self.to_move,
            "phase": self.phase,
            "owed": self.owed,
            "barred": self.barred,
            "discarder": self.discarder,
            "turns": self.turns,
            "deals": self.deals,
            "idle_turns": self.idle_turns,
        }

    def legal_moves(self):
        return {" ".join(move) for move in self._candidates() if self._is_no_dead_end(move)}

    def play(self, move_text, shuffled=None):
        """Make a move, or raise ValueError if it is illegal.

        If the move leads to a shuffle, `shuffled()` must return the position after it. Only the
        order of the cards is taken from there. Without `shuffled` the order is fixed.
        """
        move = tuple(move_text.split())
        if move not in self._candidates() or not self._is_no_dead_end(move):
            raise ValueError(f"illegal move: {move_text}")
        if move[0] in ("draw", "take"):
            self._draw_or_take(move)
        elif self.phase == "draw":  # A pass at an empty stock.
            self._end_deal(shuffled, "stock")
        elif self.phase == "call":
            self._answer_call(move, shuffled)
        elif move[0] == "discard":
            self._discard(move, shuffled)
        else:
            self._put_on_table(move, shuffled)

    # Which moves are legal. From here on a move is the tuple of its words.

    def _turn(self):
        return Turn(self.hands[self.to_move], self.melds, self.owed, self.barred)

    def _candidates(self):
        """The moves that the rules allow, dead ends included."""
        if self.phase == "draw":
            takes = [("take", str(depth)) for depth in self._depths()]
            if self.stock:
                return [("draw",), *takes]
            return [("pass",), *takes] if self.rules["play_past_stock"] else takes
        if self.phase == "play":
            return list(self._plays(self._turn()))
        if self.phase == "call":
            return [("pass",), *self._calls()]
        return []

    def _depths(self):
        return range(1, min(len(self.pile), DEEPEST_TAKE) + 1)

    def _is_no_dead_end(self, move):
        is_rummy_call = self.phase == "call" and move[0] == "layoff"
        if is_rummy_call or move[0] in ("pass", "discard"):
            return True
        return self._can_finish(self._after(self._turn(), move))

    def _can_finish(self, turn):
        """Does some sequence of moves finish this turn?"""
        if not turn.hand:
            # No discard emptied it: the search stops at a discard.
            return not self.rules["boathouse"]
        return any(
            move[0] == "discard" or self._can_finish(self._after(turn, move))
            for move in self._plays(turn)
        )

    def _plays(self, turn):
        """The moves after the draw. Discards come first, as they end the search at once."""
        if turn.owed is None:
            yield from (("discard", card) for card in turn.hand if card != turn.barred)

        held = set(turn.hand)
        melds = self.new_melds if turn.owed is None else self.new_melds_with[turn.owed]
        yield from (("meld", *meld) for meld, needs in melds if needs <= held)

        if turn.owed is not None and not self.rules["take_for_lay_off"]:
            return
        for meld in turn.melds:
            for card, way in self._openings(meld):
                if as_held(card) not in held:
                    continue
                if turn.owed in (None, as_held(card)) or self._is_bridge(
                    meld, card, way, turn.owed
                ):
                    yield ("layoff", card, way)

    def _is_bridge(self, meld, card, way, owed):
        if way == "set" or owed == JOKER:
            return False
        return (owed, way) in self._openings(extended(meld, card, way))

    def _calls(self):
        """The moves that would claim a card of the pile, whoever is asked."""
        if self.rules["rummy_call"]:
            return self._lay_offs_of(self.pile[-1])
        if self.rules["pile_call"]:
            return [("take", str(depth)) for depth in self._depths() if self._is_callable(depth)]
        return []

    def _is_callable(self, depth):
        card, taken = self.pile[-depth], set(self.pile[-depth:])
        if any(needs <= taken for _, needs in self.new_melds_with[card]):
            return True
        return self.rules["take_for_lay_off"] and bool(self._lay_offs_of(card))

    def _lay_offs_of(self, held_card):
        return [
            ("layoff", card, way)
            for meld in self.melds
            for card, way in self._openings(meld)
            if as_held(card) == held_card
        ]

    def _takes_the_free_card(self, move):
        """The top card is never free to a caller, past the stock, or to a seat that threw it."""
        can_be_free = self.rules["free_top_card"] and self.phase == "draw" and bool(self.stock)
        if not can_be_free or move != ("take", "1"):
            return False
        return self.rules["take_back"] or self.pile[-1] not in self.thrown[self.to_move]

    def _openings(self, meld):
        """A card that does not exist is never an open end."""
        in_a_full_pack = openings(meld, self.rules["ace_high"])
        return [(card, way) for card, way in in_a_full_pack if face(card) in self.deck]

    def _after(self, turn, move):
        """The turn after a draw, take, meld or lay-off."""
        if move[0] == "draw":
            return Turn(turn.hand + self.stock[:1], turn.melds, owed=None, barred=None)
        if move[0] == "take":
            taken = self.pile[-int(move[1]) :]
            if self._takes_the_free_card(move):
                return Turn(turn.hand + taken, turn.melds, owed=None, barred=taken[0])
            return Turn(turn.hand + taken, turn.melds, owed=taken[0], barred=None)
        cards = self._held_cards_of(move)
        return Turn(
            without(turn.hand, cards),
            self._table_after(turn.melds, move),
            owed=None if turn.owed in cards else turn.owed,
            barred=None if turn.barred in cards else turn.barred,
        )

    def _table_after(self, melds, move):
        if move[0] == "meld":
            return [*melds, self._cards_of(move)]
        _, card, way = move
        oldest = next(i for i, meld in enumerate(melds) if (card, way) in self._openings(meld))
        return [*melds[:oldest], extended(melds[oldest], card, way), *melds[oldest + 1 :]]

    @staticmethod
    def _cards_of(move):
        return list(move[1:]) if move[0] == "meld" else [move[1]]

    def _held_cards_of(self, move):
        return [as_held(card) for card in self._cards_of(move)]

    # What a move does.

    def _adopt(self, turn):
        self.hands[self.to_move], self.melds, self.owed, self.barred = turn

    def _draw_or_take(self, move):
        """Begin a turn, in phase "draw" or by a pile call."""
        self.idle_turns = self.idle_turns + 1 if self._takes_the_free_card(move) else 0
        self._adopt(self._after(self._turn(), move))
        if move[0] == "draw":
            del self.stock[0]
        else:
            count = int(move[1])
            self.known[self.to_move] += self.pile[-count:]
            del self.pile[-count:]
        self.phase, self.discarder = "play", None

    def _put_on_table(self, move, shuffled):
        seat = self.to_move
        self._adopt(self._after(self._turn(), move))
        self.known[seat] = without(self.known[seat], self._held_cards_of(move))
        self.melded[seat] += self._table_points(move)
        self.idle_turns = 0
        if not self.hands[seat]:
            self._end_deal(shuffled, "out")

    def _discard(self, move, shuffled):
        seat, card = self.to_move, move[1]
        self.hands[seat] = without(self.hands[seat], [card])
        self.known[seat] = without(self.known[seat], [card])
        self.thrown[seat].add(card)
        self.pile.append(card)
        self.barred = None
        self.turns += 1
        too_late_to_call = self.rules["pile_call"] and self._limit_reached()
        if not self.hands[seat]:
            self._end_deal(shuffled, "out")
        elif not too_late_to_call and self._calls():
            self.phase, self.discarder, self.to_move = "call", seat, self._left_of(seat)
        else:
            self._end_turn(seat, shuffled)

    def _answer_call(self, move, shuffled):
        """A Rummy call, or a pass on either kind of call."""
        if move[0] == "layoff":
            self.pile.pop()
            self.melds = self._table_after(self.melds, move)
            self.melded[self.to_move] += self._table_points(move)
            self.idle_turns = 0
        elif self._left_of(self.to_move) != self.discarder:
            self.to_move = self._left_of(self.to_move)
            return
        discarder, self.discarder = self.discarder, None
        self._end_turn(discarder, shuffled)

    def _limit_reached(self):
        """The ending that a count of turns calls for, if any."""
        if self.turns >= self.rules["max_turns"]:
            return "turn_cap"
        if 0 < self.rules["stalemate_turns"] <= self.idle_turns:
            return "stalemate"
        return None

    def _end_turn(self, discarder, shuffled):
        if limit := self._limit_reached():
            self._end_deal(shuffled, limit)
            return
        if not self.stock and self.rules["refill_stock"] and len(self.pile) >= 2:
            self._refill(shuffled)
        if self.stock or self.rules["play_past_stock"]:
            self.phase, self.to_move = "draw", self._left_of(discarder)
        else:
            self._end_deal(shuffled, "stock")

    def _left_of(self, seat):
        return (seat + 1) % self.players

    # Scoring.

    def _points(self, card):
        """A card's worth anywhere but below the 2 in a run."""
        if as_held(card) == JOKER:
            return 15
        rank = card[0]
        if rank == "A":
            return self.rules["ace_points"]
        if rank in "TJQK":
            return 10
        return 5 if self.rules["pip_points"] == "five" else int(rank)

    def _table_points(self, move):
        cards = self._cards_of(move)
        starts_a_run = not is_set(cards) if move[0] == "meld" else move[2] == "low"
        points = [self._points(card) for card in cards]
        if starts_a_run and as_held(cards[0])[0] == "A":
            points[0] = self.rules["low_ace_points"]
        return sum(points)

    def _seat_score(self, seat):
        """What one seat brings to its side in the deal that has just ended."""
        score, hand = self.melded[seat], self.hands[seat]
        if self.ending == "out" or self.rules["stock_out_penalty"]:
            score -= sum(self._points(card) for card in hand)
        if not hand:
            score += self.rules["going_out_bonus"]
        return score

    def _end_deal(self, shuffled, ending):
        self.ending = ending
        scores = []
        for seat in range(self.players):
            side = next(side for side in self.sides if seat in side)
            score = sum(self._seat_score(member) for member in side)
            if self.rules["opening_points"] > 0:
                if score >= self.rules["opening_points"]:
                    self.opened[seat] = True
                if not self.opened[seat]:
                    score = 0
            self.totals[seat] += score
            scores.append(score)
        self.deal_scores.append(scores)
        self.deals += 1
        if self._leaders_at_target() or self.deals >= self.rules["max_deals"]:
            self.phase = "over"
        else:
            self._deal(shuffled)

    def _leaders_at_target(self):
        """The seats with the highest total, if it has reached the target and they are one side."""
        best = max(self.totals)
        leaders = [seat for seat, total in enumerate(self.totals) if total == best]
        return leaders if best >= self.rules["target"] and leaders in self.sides else []

    # Shuffles. Their order comes from outside, so it is checked before it is trusted.

    def _deal(self, shuffled):
        size = self.rules["hand_size"]
        if shuffled is None:
            self.hands = [self.all_cards[s * size : (s + 1) * size] for s in range(self.players)]
            rest = self.all_cards[self.players * size :]
            self.pile, self.stock = rest[:1], rest[1:]
        else:
            dealt = shuffled()
            self.hands = [hand.split() for hand in dealt["hands"]]
            self.pile, self.stock = dealt["pile"].split(), dealt["stock"].split()
        self.melds = []
        sizes = [len(hand) for hand in self.hands]
        assert sizes == [size] * self.players, f"a deal gave hands of {sizes} cards"
        assert len(self.pile) == 1, f"a deal turned up {len(self.pile)} cards"
        assert Counter(self._cards_in_play()) == Counter(self.all_cards), "a deal changed the pack"
        self.melded = [0] * self.players
        self.known = [[] for _ in range(self.players)]
        self.thrown = [set() for _ in range(self.players)]
        self.turns = self.idle_turns = 0
        self.phase, self.to_move = "draw", self.deals % self.players

    def _refill(self, shuffled):
        buried, self.pile = self.pile[:-1], self.pile[-1:]
        self.stock = buried if shuffled is None else shuffled()["stock"].split()
        assert Counter(self.stock) == Counter(buried), "a refill is not the buried discards"

    def _cards_in_play(self):
        places = [*self.hands, *self.melds, self.pile, self.stock]
        return [as_held(card) for place in places for card in place]
