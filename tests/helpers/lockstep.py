"""The engine and the referee, playing one game and agreeing at every move."""

import random

from playing import pick
from referee import Referee
from rummy_env import Game, IllegalMove, Move


def play_in_lockstep(rules, seed, style, moves):
    """Returns the number of moves compared."""
    game, rng = Game(rules, seed), random.Random(seed)
    referee = Referee(rules.to_dict(), game.position())
    for count in range(moves):
        legal, position, theirs = game.legal_moves(), game.position(), referee.position()
        assert {str(move) for move in legal} == referee.legal_moves(), position
        if not rules.stalemate_turns:
            del theirs["idle_turns"]
        assert {key: position[key] for key in theirs} == theirs
        assert (game.over, game.winner) == (referee.over, referee.winner)
        assert list(game.winners) == referee.winners
        assert game.deal_scores == referee.deal_scores
        if count % 10 == 0 or game.over:
            check_round_trip(game)
        check_refusal(game, Move(rng.randrange(rules.num_actions)), legal, position)
        if game.over:
            return count
        move = pick(legal, rng, style)
        game.play(move)
        deals = referee.deals
        referee.play(str(move), game.position)
        if referee.deals > deals:
            assert game.played_deals[-1].ending == referee.ending
    return moves


def check_round_trip(game):
    again = Game.from_position(game.position(), game.rules)
    assert again.position() == game.position()
    assert all(again.view(seat) == game.view(seat) for seat in range(game.rules.players))


def check_refusal(game, move, legal, position):
    if move not in legal:
        try:
            game.play(move)
        except IllegalMove as error:
            assert "None" not in str(error), (move, position)
        assert game.position() == position
