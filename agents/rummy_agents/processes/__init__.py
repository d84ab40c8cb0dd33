"""Bots in processes of their own: their limits, their output, and making sure that they end."""
