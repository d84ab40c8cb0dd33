"""Records of games: reading, writing and showing them."""
