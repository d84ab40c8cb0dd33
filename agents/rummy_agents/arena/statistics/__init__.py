"""From matches to win rates, ratings and verdicts."""
