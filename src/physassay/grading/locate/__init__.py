"""Finds the answer in a reply, with whatever the reply offers beside it."""
