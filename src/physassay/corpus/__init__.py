"""Families as authors write them, and the variants and statements drawn from them."""
