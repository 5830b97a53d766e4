"""Asks models the questions, and keeps every reply that was paid for."""
