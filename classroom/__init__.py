"""Marking a class, and making practice for it."""
