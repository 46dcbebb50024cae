"""Finding a problem's concepts, and the paths between them."""
