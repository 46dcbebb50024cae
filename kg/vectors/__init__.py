"""The vectors of a graph's texts: caching them, and searching among them."""
