"""Runs the code of one answer confined, and brings back plain data."""
