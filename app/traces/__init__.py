"""Recording the steps of a solve, and the file that keeps them."""
