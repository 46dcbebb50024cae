"""Reading files of problems."""
