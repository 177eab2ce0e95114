"""Variables, aliases and functions. Their names and linkage are found without parsing them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from iroracle_grammar.names import NAME, Mention, plain_name
from iroracle_grammar.statements import Statement

_LINKAGE = re.compile(
    r"""(?<![-\w$.%@!])(private|internal|available_externally|linkonce(?:_odr)?|weak(?:_odr)?
        |common|appending|extern_weak|external)(?![-\w$.])""",
    re.ASCII | re.VERBOSE,
)
_KIND = re.compile(r"(?<![-\w$.%@])(global|constant|alias|ifunc)\b", re.ASCII)
_COMDAT = re.compile(r"(?<![-\w$.%@!])comdat\b(\s*\(\s*\$)?", re.ASCII)
_NAME = re.compile(NAME, re.ASCII)


class Global(Statement):
    """A variable, alias or ifunc, unless it is a Function."""

    @cached_property
    def mention(self) -> Mention:
        """Its name in its own definition."""
        return self.module.index.first_mention("@", self.span)

    @property
    def symbol(self) -> str:
        return self.mention.symbol

    @cached_property
    def name(self) -> str:
        return self.mention.name

    @property
    def kind(self) -> str:
        """`function`, `variable`, `alias` or `ifunc`."""
        keyword = self._keyword[0] if self._keyword else ""
        return keyword if keyword in ("alias", "ifunc") else "variable"

    @cached_property
    def linkage(self) -> str:
        return self._stated_linkage or "external"

    @property
    def is_local(self) -> bool:
        return self.linkage in ("internal", "private")

    @property
    def is_definition(self) -> bool:
        return self.kind != "variable" or self._stated_linkage not in ("external", "extern_weak")

    @cached_property
    def comdat(self) -> str | None:
        index = self.module.index
        found = _COMDAT.search(index.masked, self.mention.end, self.header.end)
        named = _NAME.match(index.text, found.end()) if found and found[1] else None
        return plain_name(named[0]) if named else self.name if found else None

    def uses(self) -> Iterator[Mention]:
        """Each global that it mentions after its own name."""
        return self.module.index.mentions("@", self.mention.end, self.end)

    @cached_property
    def _keyword(self) -> re.Match[str] | None:
        return _KIND.search(self.module.index.masked, self.mention.end, self.end)

    @property
    def _linkage_end(self) -> int:
        return self._keyword.start() if self._keyword else self.start

    @cached_property
    def _stated_linkage(self) -> str | None:
        found = _LINKAGE.search(self.module.index.masked, self.start, self._linkage_end)
        return found[1] if found else None
