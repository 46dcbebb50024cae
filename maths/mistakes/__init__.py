"""Setting a pupil's working against a right solution: where it first goes wrong, and what change gives its numbers."""
