"""Whom the learner plays, and how its snapshots are judged."""
