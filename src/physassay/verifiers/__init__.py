"""Runs imported tasks: their images, their own verifiers, and a trial of each."""
