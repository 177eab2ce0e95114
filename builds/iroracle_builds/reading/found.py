"""A module that reading has found."""

from typing import NamedTuple

from iroracle.flags.bitcode import Outline
from iroracle.rule import Command
from iroracle_builds.reading.origin import Origin


class Found(NamedTuple):
    origin: Origin
    content: str | Outline
    """Text IR, or the outline of bitcode."""
    remark: str | None = None
    """Why the flags are not as they were written."""
    outline: Outline | None = None
    """Of bitcode that was read whole, since the linker is not given the flags that opt is."""

    @property
    def code(self) -> str | None:
        """The text of bitcode that was read whole."""
        return self.content if self.origin.is_bitcode and isinstance(self.content, str) else None

    def text(self, command: Command, release: int) -> str:
        content = self.outline if self.outline and command == "link" else self.content
        return content if isinstance(content, str) else content.text(command, release)
