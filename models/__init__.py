"""Chat models, their profiles, and the embedder."""
