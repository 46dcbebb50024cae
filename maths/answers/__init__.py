"""Comparing answers: with a tolerance for a benchmark, and strictly for a pupil."""
