"""The public data sets, and files of other systems' answers."""
