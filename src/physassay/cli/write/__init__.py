"""Writing a family, and adding evidence to it."""
