"""Finding, reading and comparing answers."""
