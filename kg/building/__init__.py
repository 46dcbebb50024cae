"""Building a graph from problems, and proposing relations from solutions."""
