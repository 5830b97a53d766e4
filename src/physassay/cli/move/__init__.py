"""Moving problems and answers in and out."""
