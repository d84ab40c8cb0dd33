"""What stored data means. Nothing here may follow a default of today's, which can change."""

from rummy_env.formats.rules import stored_options, stored_rules

__all__ = ["stored_options", "stored_rules"]
