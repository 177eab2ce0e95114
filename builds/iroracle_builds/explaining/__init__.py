"""Diagnoses a whole link at once: who disagrees, about what, and which option is behind it."""
