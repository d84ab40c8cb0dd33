"""Other libraries' trainers and models."""
