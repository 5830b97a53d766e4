"""Decides whether two expressions are equal, in ball arithmetic, inside a bounded worker.

Every value is a ball that is known to contain the true one, so a difference that excludes zero is
a proof, and cancellation shows as a wide ball instead of a wrong digit. The evaluator reads trees
directly: an answer is never rebuilt as a SymPy object outside the sandbox.
"""
