"""The evidence that a certificate rests on."""
