"""A graph on disk: loading, checking, importing and exporting."""
