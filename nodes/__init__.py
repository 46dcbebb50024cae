"""The workflow's state, and one file for each node."""
