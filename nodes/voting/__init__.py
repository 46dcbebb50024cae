"""Solving a problem several times, and weighing the answers."""
