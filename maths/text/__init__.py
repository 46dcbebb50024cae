"""From mathematics as it is written to syntax trees."""
