"""Files of records as rows to learn from."""
