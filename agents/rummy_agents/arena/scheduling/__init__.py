"""Which tables a tournament plays, and in what order their results count."""
