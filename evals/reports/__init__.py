"""Statistics and reports from stored runs."""
