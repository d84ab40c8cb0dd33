"""The last turns of a two-player deal, where best play can be proved."""
