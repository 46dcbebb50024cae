"""Checking anyone's working: its steps, their calculations, a verdict for each, and where a slip leads."""
