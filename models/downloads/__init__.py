"""Getting a model's weights onto this computer."""
