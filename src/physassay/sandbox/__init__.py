"""Confines programs, under two policies that know nothing of each other.

The code of an answer may only compute. The session of an agent or a verifier may do most things,
inside its own files and limits. The modules beside those two packages serve both.
"""
