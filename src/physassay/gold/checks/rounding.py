from physassay.grading.rounding import as_asked

__all__ = ["as_asked"]
