"""Agents: a model and a harness, confined to a workspace of their own."""
