"""The rules of the game as compiled loops over one numpy record. Not part of the public API.

Read in this order: `cards`, `actions`, `state`, `melds`, `turn`, `legal`, `moves`, `scoring`.
"""
