"""Why some bytes give no module."""


class Damaged(ValueError):
    """The bytes are not what their format requires."""


class Unsupported(ValueError):
    """The bitcode may be sound, but it holds something that our reader does not know."""
