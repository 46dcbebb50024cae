"""A pupil's answer against the key, as strictly as a teacher: its value, its unit and its form."""
