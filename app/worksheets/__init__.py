"""Solving a whole worksheet, and writing its answers."""
