"""Laying out what stands at places on a page, whether it comes from a PDF or from a picture."""
