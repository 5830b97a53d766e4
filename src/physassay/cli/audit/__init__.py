"""Grading answers, and correcting verdicts and gold."""
