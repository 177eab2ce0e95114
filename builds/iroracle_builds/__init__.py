"""A real build: its objects, archives and bundles, and what linking them gives."""
