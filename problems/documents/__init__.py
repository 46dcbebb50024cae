"""Word files, PDFs and pictures, as lines of text."""
