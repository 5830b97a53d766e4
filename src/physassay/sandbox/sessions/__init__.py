"""Runs programs in namespaces of their own, for agents and for imported verifiers."""
