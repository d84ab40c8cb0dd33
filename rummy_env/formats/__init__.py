"""What stored data means. Nothing here may follow a default of today's, which can change."""
