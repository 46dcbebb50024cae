"""The one step from the blocks of any document to its problems and keys."""
