"""What is done to a case about `implements`, and how that should end. Its comment has a say."""

from __future__ import annotations

from typing import NamedTuple

from iroracle import InputError, Source, apply_implements
from iroracle.dialect import Dialect
from iroracle.implements import PROPOSAL, rules
from iroracle.implements.analysis import Analysis
from iroracle.prediction import Prediction
from iroracle.run import Run
from iroracle_conformance.areas.implements import reading
from iroracle_conformance.case import Case
from iroracle_conformance.experiment import ABSENT, REFUSED
from iroracle_grammar.settings import settings
from iroracle_toolchains.toolchain import Invocation

RESOLVER = ("-passes=implements-attr-resolver",)
O2, GLOBALDCE = "O2", "globaldce"


class Setting(NamedTuple):
    """What the comment `; iroracle: ...` says."""

    optimizes: bool
    limit: int | None
    checksum: str | None
    """What `@checksum` returns once the module is resolved."""
    march: str | None
    """A target that llc can compile the module for once it is resolved."""

    @classmethod
    def read(cls, source: Source) -> Setting:
        given = settings(source.text)
        limit, name, march = given.get("limit"), given.get("pass", GLOBALDCE), given.get("march")
        if name not in (O2, GLOBALDCE):
            raise InputError(source.name, None, f"pass={name}: choose {O2} or {GLOBALDCE}")
        if limit is not None and not limit.isdecimal():
            raise InputError(source.name, None, f"limit={limit}: expected a number")
        if march is not None and not march.replace("-", "").replace("_", "").isalnum():
            raise InputError(source.name, None, f"march={march}: expected the name of a target")
        return cls(name == O2, None if limit is None else int(limit), given.get("checksum"), march)


class ImplementsFacts(NamedTuple):
    action: str
    """`link`, `globaldce`, `O2`, `apply`, or `refuse` for a module that must not get through."""
    before: Analysis
    setting: Setting
    invocation: Invocation

    def again(self, dialect: Dialect) -> Prediction[ImplementsFacts]:
        """No deviation of this area changes a prediction."""
        return expecting(self, dialect)

    def effect(self, prediction: Prediction[ImplementsFacts]) -> None:
        return None


def expecting(
    facts: ImplementsFacts, dialect: Dialect, refused: Analysis | None = None
) -> Prediction[ImplementsFacts]:
    """`refused` is a module that the toolchain must refuse, if that is not the input itself."""
    run, refused = Run(dialect), facts.before if facts.action == "refuse" else refused
    run.reports = [r for r in refused.run.reports if r.rule.severity == "error"] if refused else []
    return Prediction(run, "error" if run.reports else "ok", facts)


def plan(case: Case, dialect: Dialect) -> ImplementsFacts | str:
    """Text says why no such toolchain can be asked."""
    first = case.inputs[0]
    before, setting = reading.read(case.inputs, dialect), Setting.read(first)
    errors = reading.errors(before)
    given = Invocation("llvm-link" if case.command == "link" else "opt", case.inputs)
    if rules.no_body.id in errors:
        return ImplementsFacts("refuse", before, setting, given)
    if case.command == "link":
        return ImplementsFacts("link", before, setting, given)
    if errors:
        refusal = ImplementsFacts("refuse", before, setting, given._replace(options=RESOLVER))
        return refusal if PROPOSAL in dialect.proposals else ABSENT.format(PROPOSAL)
    if case.command == "apply":
        text = apply_implements(first, llvm=dialect.release, limit=setting.limit).text
        resolved = Invocation("opt", ((first.name, text or ""),))
        return REFUSED if text is None else ImplementsFacts("apply", before, setting, resolved)
    action, pipeline = (O2, "default<O2>") if setting.optimizes else (GLOBALDCE, GLOBALDCE)
    return ImplementsFacts(
        action, before, setting, given._replace(options=(f"-passes={pipeline}",))
    )
