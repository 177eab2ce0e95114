"""The reference transformations of the proposals."""
