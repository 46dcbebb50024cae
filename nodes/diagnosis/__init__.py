"""The state and the nodes of the workflow that diagnoses a pupil's mistake."""
