"""Reads every module that some arguments name."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from itertools import chain

import iroracle
from iroracle.flags.bitcode import producer_release
from iroracle.loops.respelling import as_read_from_bitcode
from iroracle_builds.reading import bundles
from iroracle_builds.reading.arguments import expand
from iroracle_builds.reading.bitcode.modules import (
    BITCODE,
    BitcodeModule,
    Contents,
    contents,
    split,
)
from iroracle_builds.reading.bitcode.symbol_table import triple_and_symbols
from iroracle_builds.reading.errors import Damaged
from iroracle_builds.reading.found import Found
from iroracle_builds.reading.library import EMBEDDED_RELEASE, Library
from iroracle_builds.reading.origin import Origin, Skipped, damaged_bitcode, too_new
from iroracle_builds.reading.unpack import Blob, Item, unpack, unpack_blobs
from iroracle_builds.reading.whole_text import with_flags_as_written, without_added_elementtypes
from iroracle_grammar.strings import from_bytes

DEEP_BYTES = 4 << 20
"""Up to this much bitcode, LLVM reads all of it unless it is told not to."""
_DROPPED_BY_LATER_RELEASES = (
    "unsupported constant expression",
    "target extension type",
    "recursive",
)
"""LLVM says these of sound bitcode from an earlier release."""
_LAST_WITH_TYPED_POINTERS = 15
_MAIN = re.compile(rb"^define [^@\n]*@main\(", re.MULTILINE)


class Reader:
    """Iterate it once. Nothing is written to disk, and nothing is passed over in silence."""

    def __init__(
        self,
        words: Iterable[str],
        *,
        blobs: Iterable[Blob] = (),
        library: Library | None = None,
        deep: bool | None = None,
        whole_for: int | None = None,
        names: Collection[str] = (),
    ) -> None:
        """`blobs` are inputs that are already in memory. `library` is closed at the end.

        With `deep`, LLVM reads each bitcode module in full, which finds damage in its code.

        With `whole_for`, bitcode comes as its whole text, with the flags as that release's `opt`
        is given them. An outline has the entries of the named metadata in `names`.
        """
        self.is_deep = deep is not False
        """Once it is iterated: whether all the bitcode was read in full."""
        self._words, self._must_be_deep, self._whole_for = words, bool(deep), whole_for
        self._blobs, self._library, self._names = blobs, library or Library(), names
        self._held: list[tuple[Found | Skipped, BitcodeModule | None]] = []
        self._held_bytes = 0

    def __iter__(self) -> Iterator[Found | Skipped]:
        with closing(self._library):
            items = chain(unpack(expand(self._words), self._library), self._blobs)
            for found, module in self._read(items):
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
            if refusal and isinstance(found, Found) and _is_damage(refusal, found):
                yield damaged_bitcode(found.origin.name, refusal)
            else:
                yield found

    def _read(
        self, items: Iterable[Item]
    ) -> Iterator[tuple[Found | Skipped, BitcodeModule | None]]:
        for item in items:
            if isinstance(item, Skipped):
                yield item, None
            elif not item.data.startswith(BITCODE):
                yield Found(_with_main(item), from_bytes(item.data)), None
            else:
                try:
                    yield from list(self._modules(item))
                except Damaged as error:
                    yield damaged_bitcode(item.origin.name, str(error)), None

    def _modules(self, blob: Blob) -> Iterator[tuple[Found | Skipped, BitcodeModule | None]]:
        modules = list(split(blob.data))
        for number, module in enumerate(modules, 1):
            label = f"module {number}" if number > 1 else None
            inner = blob.inner(b"", label, is_bitcode=True, producer=module.producer)
            try:
                if not (read := contents(module, self._names)):
                    yield blob.skipped("a ThinLTO index, which holds no code"), None
                    continue
                found = Found(_described(inner.origin, read, modules), read.outline, read.remark)
                if read.unsupported or self._whole_for:
                    yield self._whole(found, read, module), None
                else:
                    yield found, module
            except Damaged as error:
                if self._library.can_read(module.producer):
                    raise
                yield too_new(inner.origin.name, module.producer, str(error)), None
                continue
            devices = [e for e in read.embedded if e.startswith(bundles.OFFLOAD_BINARY)]
            yield from self._read(unpack_blobs(map(blob.inner, devices), self._library))

    def _whole(self, found: Found, read: Contents, module: BitcodeModule) -> Found:
        release = self._whole_for or EMBEDDED_RELEASE
        can_read = self._library.can_read(module.producer)
        if read.unsupported and not can_read:
            raise Damaged(f"its flags depend on {read.unsupported}")
        try:
            text = self._library.text(module.alone())
        except Damaged as error:
            if read.unsupported or (can_read and _is_damage(str(error), found)):
                raise
            if _has_invalid_flags(found):
                return found
            producer = module.producer or "an old release"
            cause = f"LLVM {EMBEDDED_RELEASE} cannot read this code from {producer}"
            return found._replace(remark=f"only its flags were read: {cause}")
        text = with_flags_as_written(text, read.outline, "verify", release)
        text = as_read_from_bitcode(text, release)
        if " elementtype(" in text:
            text = without_added_elementtypes(text, read.elementtype_positions(), release)
        remark = None
        if read.unsupported:
            remark = (
                f"the flags that depend on {read.unsupported} were read as LLVM {EMBEDDED_RELEASE}"
                " upgrades them, and not as written"
            )
        elif release <= _LAST_WITH_TYPED_POINTERS and _hides_pointees(text, read):
            remark = "its pointers were read as opaque, so their pointee types are unchecked"
        return Found(found.origin, text, remark, None if read.unsupported else read.outline)


def _with_main(text: Blob) -> Origin:
    return text.origin._replace(
        defines_main=text.origin.is_in_folder and bool(_MAIN.search(text.data))
    )


def _described(origin: Origin, read: Contents, modules: list[BitcodeModule]) -> Origin:
    has_both = (producer_release(origin.producer) or 0) <= _LAST_WITH_TYPED_POINTERS
    may_be_program = origin.is_in_folder and not origin.is_member and len(modules) <= 2
    defined = triple_and_symbols(modules)[1].defined if may_be_program else {}
    return origin._replace(
        summary=read.summary,
        declares_type_tests=read.declares_type_tests,
        pointers=read.pointers if has_both else None,
        defines_main=b"main" in defined or b"_main" in defined,
    )


def _hides_pointees(text: str, read: Contents) -> bool:
    """Only `elementtype` and the signatures under `implements` are compared with a pointee."""
    is_compared = '"implements"' in text or read.elementtype_positions()
    return bool(is_compared) and read.pointers == "typed"


def _is_damage(refusal: str, found: Found) -> bool:
    is_older = (producer_release(found.origin.producer) or 0) < EMBEDDED_RELEASE
    is_dropped = is_older and any(each in refusal for each in _DROPPED_BY_LATER_RELEASES)
    return not is_dropped and not _has_invalid_flags(found)


def _has_invalid_flags(found: Found) -> bool:
    """LLVM aborts on these, and they are ours to diagnose."""
    try:
        return iroracle.verify(found.text("verify", EMBEDDED_RELEASE)).outcome != "ok"
    except iroracle.InputError:
        return False
