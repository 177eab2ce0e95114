"""A toolchain under test: whether it works at all, and the dialect that it is held to."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

from iroracle.dialect import NEWEST_KNOWN, Dialect
from iroracle.extending.model import Extension
from iroracle.flags.examples import module
from iroracle_conformance.areas import areas
from iroracle_conformance.results import ToolchainRecord, describe_extension
from iroracle_toolchains.bench import Bench
from iroracle_toolchains.discovery import release_of
from iroracle_toolchains.routes.driven import Driven
from iroracle_toolchains.toolchain import Invocation, Toolchain, ToolchainError, failure

_VALID = module('1, !"health", i32 1')


@dataclass(frozen=True)
class Subject:
    toolchain: Toolchain
    dialect: Dialect
    notes: tuple[str, ...]

    @cached_property
    def bench(self) -> Bench:
        return Bench(self.toolchain, self.dialect)

    def record(self) -> ToolchainRecord:
        return {
            "name": self.toolchain.name,
            "version": self.toolchain.version,
            "location": self.toolchain.location,
            "release": self.dialect.release,
            "routes": self.toolchain.route_names,
            "proposals": sorted(self.dialect.proposals),
            "extensions": list(map(describe_extension, self.dialect.extensions)),
            "notes": list(self.notes),
        }


def examine(
    toolchain: Toolchain,
    release: int | None = None,
    claimed: Sequence[str] = (),
    extensions: tuple[Extension, ...] = (),
) -> Subject:
    """Check its health, find its release unless that is given, and probe for each proposal.

    It is held to the extensions whether or not it has them.
    """
    notes = []
    vendor = toolchain.routes[0].banner.vendor
    check_health(toolchain)
    if release is None:
        release = release_of(toolchain)
    if vendor:
        notes.append(
            f"{toolchain.name} calls itself '{vendor}', which is not upstream's version string, so"
            f" it may not be upstream's LLVM {release}; --llvm says which release to hold it to"
        )
    for route in toolchain.routes[1:]:
        if isinstance(route, Driven) and route.banner.major != toolchain.routes[0].banner.major:
            notes.append(
                f"its {route.name} is version {route.banner.version}, but is held to the same"
                f" release as its {toolchain.routes[0].name}"
            )
    if release > NEWEST_KNOWN:
        notes.append(
            f"LLVM {release} is newer than any known; it is held to the rules of {NEWEST_KNOWN}"
        )
    if toolchain.hides_link_warnings:
        notes.append(
            f"{toolchain.name} hides link warnings: cases about them are UNSUPPORTED, and a stray"
            " warning in another case would go unseen"
        )
    found = _proposals(toolchain)
    notes += [f"a probe shows that {name} is absent" for name in claimed if name not in found]
    return Subject(
        toolchain,
        Dialect(release=min(release, NEWEST_KNOWN), proposals=found, extensions=extensions),
        tuple(notes),
    )


def check_health(toolchain: Toolchain) -> None:
    """Raises ToolchainError at the first program that does not take a plain, valid module."""
    for program in ("llvm-link", "opt", "llvm-as"):
        invocation = Invocation(program, (("health.ll", _VALID),))
        route = toolchain.route_for(invocation)
        if not route.lacks(invocation) and (output := route.run(invocation)).ending != "ok":
            doer = program if route.name == "tools" else route.name
            raise ToolchainError(
                f"{toolchain.name} does not work: on a valid module, {doer} {failure(output)}"
            )


def _proposals(toolchain: Toolchain) -> frozenset[str]:
    # All at once, so that a toolchain that hangs on them does not hang on each in turn.
    with ThreadPoolExecutor() as pool:
        probes = {
            area.proposal: pool.submit(area.probe, toolchain)
            for area in areas().values()
            if area.proposal and area.probe
        }
    return frozenset(name for name, probe in probes.items() if probe.result())
