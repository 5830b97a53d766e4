"""Keeps private data in DVC and out of everything that is public."""
