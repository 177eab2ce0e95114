"""Runs passes on functions with attachments, and holds what is left to the law."""
