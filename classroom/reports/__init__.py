"""What follows from the marks of a class: common mistakes, what to teach first, sheets for pupils, and tables."""
