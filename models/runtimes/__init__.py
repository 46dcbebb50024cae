"""What runs a chat model on this computer."""
