"""`iroracle laws`: which laws each behaviour of a dialect keeps. It asks only the oracle."""

from iroracle_fuzz.lawful.search import Entry, check_dialect

__all__ = ["Entry", "check_dialect"]
