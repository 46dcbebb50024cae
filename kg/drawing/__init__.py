"""A part of a graph as a picture."""
