"""Solutions as web pages."""
