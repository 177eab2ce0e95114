"""How a question about target IDs is put to clang, lld or the offload bundler, and is answered."""

import re
from typing import NamedTuple

from iroracle.target_id.amdgpu import Question
from iroracle.target_id.processors import primary_name, split_triple
from iroracle_toolchains.toolchain import Invocation, Output

CODE = ("code", "the code\n")
"""The file that is bundled."""
_TRIPLE = "amdgcn-amd-amdhsa"
_DIRECTIVE = re.compile(rf'\.amdgcn_target "{_TRIPLE}--([^"]*)"')
_MACHINE = re.compile(r"EF_AMDGPU_MACH_AMDGCN_(\w+)")
_SETTING = re.compile(r"EF_AMDGPU_FEATURE_(SRAMECC|XNACK)_(ON|OFF)_V4")


class Stage(NamedTuple):
    program: str
    options: tuple[str, ...]
    inputs: tuple[str, ...] = ()
    """The names of `CODE`, or of what earlier stages printed."""
    output: str = ""
    """The name for what it prints. The last stage has none."""
    sign: str = ""
    """Text that shows that it did its job."""

    def invocation(self, files: dict[str, str]) -> Invocation:
        given = tuple((name, files.get(name, "")) for name in self.inputs)
        return Invocation(self.program, given, self.options)


def recipe(question: Question) -> list[Stage]:
    verb, ids = question.verb, [split_triple(id)[1] for id in question.ids]
    if verb == "compatible":
        code, device = (f"--targets=hip-{_TRIPLE}--{id}" for id in ids)
        bundler, options = "clang-offload-bundler", ("--type=bc", "--output=-", "--input")
        return [
            Stage(bundler, (code, *options), CODE[:1], "bundle", "__CLANG_OFFLOAD_BUNDLE__"),
            Stage(bundler, ("--unbundle", device, *options), ("bundle",)),
        ]
    if verb == "bundle":
        hip = ("-###", "-xhip", "--cuda-device-only", "-nogpulib", "-nogpuinc", "-c", "/dev/null")
        return [Stage("clang", (*hip, *(f"--offload-arch={id}" for id in ids)))]
    clang = (f"--target={_TRIPLE}", "-nogpulib", "-xc", "/dev/null", "-o", "-")
    if verb == "parse":
        return [Stage("clang", (*clang, f"-mcpu={ids[0]}", "-S"))]
    objects = [
        Stage("clang", (*clang, f"-mcpu={id}", "-c"), (), f"{n}.o", "ELF")
        for n, id in enumerate(ids)
    ]
    link = Stage(
        "ld.lld", ("-shared", "-o", "-"), tuple(each.output for each in objects), "linked", "ELF"
    )
    return [*objects, link, Stage("llvm-readobj", ("-h",), ("linked",), sign="SharedObject")]


def signs_of(question: Question, id: str | None) -> list[str]:
    """Text that the last stage prints if it accepts the IDs, and its answer is `id`."""
    if question.verb == "compatible":
        return [CODE[1].strip()]
    if question.verb == "bundle":
        processors = (split_triple(each)[1].partition(":")[0] for each in question.ids)
        return [f'"-target-cpu" "{each}"' for each in dict.fromkeys(map(primary_name, processors))]
    plain = split_triple(id or "")[1]
    if question.verb == "parse":
        return [f'.amdgcn_target "{_TRIPLE}--{plain}"']
    processor, *features = plain.upper().split(":")
    settings = (f"{each[:-1]}_{'ON' if each[-1] == '+' else 'OFF'}_V4" for each in features)
    machine = f"EF_AMDGPU_MACH_AMDGCN_{processor.replace('-', '_')} "
    return [machine, *(f"EF_AMDGPU_FEATURE_{each}" for each in settings)]


def reply_to(question: Question, output: Output) -> str | None:
    """The ID that the last stage gives, or nothing more than a yes. None if it shows neither."""
    if question.verb == "compatible":
        return "" if output.stdout == CODE[1] else None
    if question.verb == "bundle":
        return "" if all(each in output.stderr for each in signs_of(question, None)) else None
    id = _id_in(output.stdout)
    has_triple = any(split_triple(each)[0] for each in question.ids)
    return f"{_TRIPLE}--{id}" if id and has_triple else id


def _id_in(printed: str) -> str | None:
    if directive := _DIRECTIVE.search(printed):
        return directive[1]
    if not (machine := _MACHINE.search(printed)):
        return None
    features = [f"{name}{'-+'[state == 'ON']}" for name, state in _SETTING.findall(printed)]
    return ":".join([machine[1].replace("_", "-"), *sorted(features)]).lower()
