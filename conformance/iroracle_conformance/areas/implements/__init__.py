"""The `implements` attribute: its cases, its experiment, and the probe for a resolver."""

from iroracle.implements import PROPOSAL
from iroracle.implements.examples import ROOT, Function, module
from iroracle_conformance.areas import Area
from iroracle_conformance.areas.implements.experiment import IMPLEMENTS
from iroracle_conformance.areas.implements.generated import cases
from iroracle_conformance.areas.implements.planning import RESOLVER
from iroracle_toolchains.toolchain import Invocation, Toolchain


def _probe(toolchain: Toolchain) -> bool:
    """opt has the pass, and it redirects a call."""
    text = module(Function("impl", implements="spec"), Function(ROOT, uses=(("spec", "call"),)))
    output = toolchain.attempt(Invocation("opt", (("probe.ll", text),), RESOLVER))
    return output.ending == "ok" and "call i32 @impl(" in output.stdout


AREA = Area(
    package=__name__,
    generate=cases,
    proposal=PROPOSAL,
    probe=_probe,
    is_about_stock=True,
    experiments=dict.fromkeys(("verify", "link", "apply"), IMPLEMENTS),
    parts=("kept", "uses"),
)
