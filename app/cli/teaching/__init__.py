"""The commands for a teacher: `check`, `diagnose`, `mark` and `practice`."""
