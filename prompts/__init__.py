"""The prompts' templates, in English and Chinese, and the shapes of their replies."""
