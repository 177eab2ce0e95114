"""Target IDs, such as `amdgcn-amd-amdhsa--gfx908:sramecc-:xnack+`."""

from typing import NamedTuple


class Feature(NamedTuple):
    """The text after one colon. In a malformed ID either part may be empty."""

    name: str
    sign: str


class TargetId(NamedTuple):
    processor: str
    """The triple and the processor, which the ID does not tell apart."""
    features: tuple[Feature, ...] = ()

    def __str__(self) -> str:
        return ":".join([self.processor, *map("".join, self.features)])


def parse_target_id(text: str) -> TargetId:
    """Any text parses, and `str` gives it back. The rules are what refuse a bad feature."""
    processor, *features = text.split(":")
    return TargetId(processor, tuple(map(_feature, features)))


def _feature(text: str) -> Feature:
    return Feature(text[:-1], text[-1]) if text.endswith(("+", "-")) else Feature(text, "")
