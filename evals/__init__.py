"""Experiments: running methods over data sets, and comparing the results."""
