"""Why some bytes give no module."""


class Damaged(ValueError):
    """The bytes are not what their format requires."""


class Unsupported(ValueError):
    """The bitcode may be sound, but its flags hold something that only LLVM can spell."""
