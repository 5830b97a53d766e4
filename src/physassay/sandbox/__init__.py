"""Confines programs: the code of an answer, and the session of an agent or a verifier."""
