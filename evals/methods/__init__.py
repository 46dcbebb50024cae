"""The methods that an experiment compares: baselines, modes, ablations and controls."""
