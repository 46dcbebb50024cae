"""Comparing two answers, and grading one against a benchmark's with its tolerance."""
