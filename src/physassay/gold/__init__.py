"""Computes gold, proves it by a second method, and keeps the record of its corrections."""
