"""Numbers and exact solving, with no model."""
