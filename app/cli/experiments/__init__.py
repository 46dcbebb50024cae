"""The commands `eval`, `compare` and `grade`."""
