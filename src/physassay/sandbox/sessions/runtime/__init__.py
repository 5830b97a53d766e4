"""The programs that run inside a container. They need only the standard library.

A task's image may have no Python, so they come in a volume, with a Python of their own.
"""
