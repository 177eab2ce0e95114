"""What the readers ask of the LLVM inside llvmlite. Only a worker process imports this."""

import marshal
from collections.abc import Sequence

import llvmlite.binding as llvm

from iroracle_toolchains.worker_main import Answer, Files


class Backend:
    def __init__(self, _library: str) -> None:
        self.version = ".".join(map(str, llvm.llvm_version_info))

    def run(self, program: str, files: Files, options: Sequence[str]) -> Answer:
        data = files[0][1].encode("latin-1")
        if program == "sections":
            return _sections(data, tuple(option.encode() for option in options))
        try:
            module = llvm.parse_bitcode(data, llvm.create_context())
            return "ok", str(module) if program == "text" else "", ""
        except (RuntimeError, UnicodeDecodeError) as error:
            return "error", "", str(error)


def _sections(data: bytes, prefixes: tuple[bytes, ...]) -> Answer:
    """The name and contents of each section whose name starts with one of the prefixes."""
    try:
        file = llvm.ObjectFileRef.from_data(data)
        found = [
            (name, section.data() if section.size() else b"")
            for section in file.sections()
            if (name := section.name() or b"").startswith(prefixes)
        ]
    except (ValueError, MemoryError, OverflowError, SystemError):
        return "error", "", ""
    return "ok", marshal.dumps(found).decode("latin-1"), ""
