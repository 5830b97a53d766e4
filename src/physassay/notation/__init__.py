"""Reads text into a value. Nothing is executed, and nothing unknown is skipped."""
