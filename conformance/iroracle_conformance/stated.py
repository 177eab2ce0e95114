"""Holds the oracle to what a documented case states, and says which proposals a case needs."""

from dataclasses import replace

from iroracle.dialect import Dialect
from iroracle.rule import rules_in
from iroracle_conformance.areas import areas, experiment_for
from iroracle_conformance.case import Case
from iroracle_conformance.lit import checks


def oracle_disagrees(case: Case, dialect: Dialect) -> str | None:
    """How the oracle's reading of the documents differs from what a documented case states."""
    if not case.expect:
        return None
    if dialect.extensions and not case.is_own:
        # It speaks of LLVM's documents, which an extension is free to depart from.
        dialect = replace(dialect, extensions=(), fixed=frozenset())
    if case.lit:
        wrong = checks.mismatch(case, checks.answer(case, dialect))
        return wrong.why if wrong else None
    answer = experiment_for(case).answer(case, replace(dialect, strict=True))
    found = answer.as_expectation()
    for part in ("outcome", *answer.parts, "errors", "warnings"):
        if case.expect.stated(part) not in (None, value := found.stated(part)):
            return f"it gives the {part} {value!r}"
    message = case.expect.message
    if message and not any(message in each.message for each in answer.diagnostics):
        return f"it does not say {message!r}"
    return None


def absent_proposal(case: Case, dialect: Dialect) -> str | None:
    rules = rules_in(dialect)
    needed = [*(rules[id].proposal for id in case.rules), *(case.lit.proposals if case.lit else ())]
    present = assumed_dialect(case, dialect).proposals
    return next((each for each in needed if each and each not in present), None)


def assumed_dialect(case: Case, dialect: Dialect) -> Dialect:
    """That in which the case's rules are read."""
    area = areas()[case.area]
    is_assumed = area.is_about_stock and not case.lit
    return dialect.adding(area.proposal) if area.proposal and is_assumed else dialect
