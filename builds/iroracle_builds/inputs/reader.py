"""Reads every module that some arguments name."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing

import iroracle
from iroracle.dialect import NEWEST
from iroracle.flags.bitcode import Outline
from iroracle_builds.explaining.inputs import Skipped
from iroracle_builds.inputs import bundles
from iroracle_builds.inputs.arguments import expand
from iroracle_builds.inputs.bitcode.modules import BITCODE, BitcodeModule, contents, split
from iroracle_builds.inputs.errors import Damaged
from iroracle_builds.inputs.found import Found
from iroracle_builds.inputs.library import Library
from iroracle_builds.inputs.unpack import Blob, Item, unpack, unpack_blobs
from iroracle_grammar.strings import from_bytes

DEEP_BYTES = 4 << 20
"""Up to this much bitcode, LLVM reads all of it unless it is told not to."""
_RESTATED = re.compile(
    r"^(target (triple|datalayout)|!llvm\.module\.flags|!llvm\.linker\.options) = .*", re.MULTILINE
)


class Reader:
    """Iterate it once. Nothing is written to disk, and nothing is passed over in silence."""

    def __init__(
        self, words: Iterable[str], *, deep: bool | None = None, whole_for: int | None = None
    ) -> None:
        """With `deep`, LLVM reads each bitcode module in full, which finds damage in its code.

        With `whole_for`, bitcode comes as its whole text, with the flags as that release's `opt`
        is given them.
        """
        self.is_deep = deep is not False
        """Once it is iterated: whether all the bitcode was read in full."""
        self._words, self._must_be_deep, self._whole_for = words, bool(deep), whole_for
        self._library = Library()
        self._held: list[tuple[Found | Skipped, BitcodeModule | None]] = []
        self._held_bytes = 0

    def __iter__(self) -> Iterator[Found | Skipped]:
        with closing(self._library):
            for found, module in self._read(unpack(expand(self._words), self._library)):
                if not self.is_deep or not (module or self._held):
                    yield found
                    continue
                self._held.append((found, module))
                self._held_bytes += (module.block.end - module.block.start) >> 3 if module else 0
                if self._held_bytes > DEEP_BYTES:
                    self.is_deep = self._must_be_deep
                    yield from self._release()
            yield from self._release()

    def _release(self) -> Iterator[Found | Skipped]:
        held, self._held, self._held_bytes = self._held, [], 0
        checked = {
            position: module.alone()
            for position, (found, module) in enumerate(held if self.is_deep else ())
            if module and isinstance(found, Found) and self._library.can_read(found.origin.producer)
        }
        refusals = dict(zip(checked, self._library.refusals(list(checked.values())), strict=True))
        for position, (found, _) in enumerate(held):
            refusal = refusals.get(position)
            if refusal and isinstance(found, Found) and not _has_invalid_flags(found):
                yield _damaged(found.origin.name, refusal)
            else:
                yield found

    def _read(
        self, items: Iterable[Item]
    ) -> Iterator[tuple[Found | Skipped, BitcodeModule | None]]:
        for item in items:
            if isinstance(item, Skipped):
                yield item, None
            elif not item.data.startswith(BITCODE):
                yield Found(item.origin, from_bytes(item.data)), None
            else:
                try:
                    yield from list(self._modules(item))
                except Damaged as error:
                    yield _damaged(item.origin.name, str(error)), None

    def _modules(self, blob: Blob) -> Iterator[tuple[Found | Skipped, BitcodeModule | None]]:
        for number, module in enumerate(split(blob.data), 1):
            if not (read := contents(module)):
                yield blob.skipped("a ThinLTO index, which holds no code"), None
                continue
            outline, producer, is_thin, embedded, unsupported = read
            label = f"module {number}" if number > 1 else None
            inner = blob.inner(b"", label, is_bitcode=True, is_thin=is_thin, producer=producer)
            found = Found(inner.origin, outline)
            if unsupported:
                remark = (
                    f"its flags hold {unsupported}, so they were read as LLVM {NEWEST} upgrades"
                    " them, and not as written"
                )
                yield Found(inner.origin, self._library.text(module.alone()), remark), None
            elif self._whole_for:
                yield self._whole(found, outline, module, self._whole_for), None
            else:
                yield found, module
            devices = [blob.inner(e) for e in embedded if e.startswith(bundles.OFFLOAD_BINARY)]
            yield from self._read(unpack_blobs(devices, self._library))

    def _whole(self, found: Found, outline: Outline, module: BitcodeModule, release: int) -> Found:
        try:
            text = self._library.text(module.alone())
        except Damaged:
            if _has_invalid_flags(found):
                return found
            if self._library.can_read(found.origin.producer):
                raise
            remark = f"only its flags were read: it is from {found.origin.producer}"
            return found._replace(remark=remark)
        # LLVM takes the targets only at the start, and `apply` hands this text on to it.
        layout, triple, flags = outline.targets_and_flags("verify", release).split("\n", 2)
        content = "\n".join([layout, triple, _RESTATED.sub("", text), flags])
        return found._replace(content=content, outline=outline)


def _damaged(name: str, cause: str) -> Skipped:
    return Skipped(name, f"damaged bitcode: {cause}", is_fault=True)


def _has_invalid_flags(found: Found) -> bool:
    """LLVM aborts on these, and they are ours to diagnose."""
    try:
        return iroracle.verify(found.text("verify", NEWEST)).outcome != "ok"
    except iroracle.InputError:
        return False
