"""What the chat workflow does with a message: reading it, and replying about a problem that is solved."""
