"""Computes gold, checks it by a second method, and keeps the record of its corrections."""
