"""Solving equations exactly."""
