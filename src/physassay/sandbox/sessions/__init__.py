"""Runs the session of an agent or a verifier, in namespaces or a container of its own."""
