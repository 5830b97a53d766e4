"""The programs that run inside a session's sandbox. They import nothing of physassay.

A task's image may have no Python, so they enter a container in a volume, with one of their own.
"""
