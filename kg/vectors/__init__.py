"""The vectors of texts, kept and searched in Chroma."""
