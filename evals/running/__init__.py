"""Running an experiment, saving its results as they come, and resuming it."""
