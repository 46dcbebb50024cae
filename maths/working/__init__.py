"""The exact check of working and of equations."""
