"""Setting up a run, and following it."""
