"""A reader for each format of document. Each yields blocks, and knows nothing of problems and keys."""
