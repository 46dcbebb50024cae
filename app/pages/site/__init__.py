"""`kemrp web`: the pages as a local site."""
