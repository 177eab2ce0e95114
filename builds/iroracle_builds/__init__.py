"""A real build: its objects, archives and bundles, and what linking them gives.

The names exported here are the public API. Everything else may change between releases.
"""

from iroracle_builds.api import audit, explain, read, read_extension

__all__ = ["audit", "explain", "read", "read_extension"]
