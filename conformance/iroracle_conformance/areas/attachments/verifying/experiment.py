"""Has a toolchain verify or link modules, and reads the metadata in what it prints."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import zip_longest

from iroracle.attachments import examples
from iroracle.attachments.joining import KINDS, NAMED_METADATA
from iroracle.attachments.linker import predict_link
from iroracle.attachments.prediction import MetadataFacts, findings
from iroracle.attachments.tool_rules import aborts_with_debug_info
from iroracle.attachments.verifier import predict_verify
from iroracle.catalogue import RULES
from iroracle.dialect import Dialect
from iroracle.named_lists import NamedLists
from iroracle.prediction import Prediction
from iroracle.rule import Complaint
from iroracle.run import Report
from iroracle_conformance.areas.attachments.verifying import reading, scripting, vocabulary
from iroracle_conformance.areas.attachments.verifying.reading import Lines
from iroracle_conformance.case import Case, numbered
from iroracle_conformance.experiment import Answer, Difference, Experiment
from iroracle_conformance.lit.script import Script
from iroracle_conformance.observation import Observation, observed
from iroracle_grammar.module import Module
from iroracle_toolchains.bench import Bench, Steps
from iroracle_toolchains.routes.driven import Driven
from iroracle_toolchains.toolchain import Invocation

Expected = Prediction[MetadataFacts]
_MOST_QUOTED = 200
_ABOUT_TAGS = [rule for id, rule in RULES.items() if id.startswith("attachments.tbaa.")]


class Verifying(Experiment[MetadataFacts, Lines]):
    areas = ("attachments",)
    lit_sees = ("amount of metadata",)

    def answer(self, case: Case, dialect: Dialect) -> Answer:
        expected = self.predict(case, dialect)
        lines = reading.predicted(expected.facts) if expected.ending == "ok" else ()
        return Answer(expected.outcome, findings(expected).diagnostics, {"metadata": lines})

    def predict(self, case: Case, dialect: Dialect) -> Expected:
        modules = [Module(text, name=name, release=dialect.release) for name, text in case.inputs]
        if case.command == "link":
            return predict_link([NamedLists.read(e, NAMED_METADATA) for e in modules], dialect)
        return predict_verify(modules[0], dialect)

    def controls(self, case: Case, *, close: bool) -> Iterator[Case]:
        """A close one has a valid use of each kind and each name that the case has."""
        text = "".join(each.text for each in case.inputs) if close else ""
        kinds = [each for each in KINDS if f"!{each} " in text]
        names = [each for each in NAMED_METADATA if f"!{each} " in text]
        plain = examples.named("llvm.ident", '!"control"')
        for first in filter(None, [vocabulary.valid(kinds, names), plain]):
            yield replace(case, inputs=numbered([first, *[plain] * (len(case.inputs) - 1)]))

    def invocation(self, case: Case, expected: Expected) -> Invocation:
        return Invocation("llvm-link" if case.command == "link" else "opt", case.inputs)

    def obstacle(self, case: Case, expected: Expected, bench: Bench) -> str | None:
        entries = (entry for each in expected.facts.named.values() for entry in each)
        if case.command == "link" and any(each.names_global for each in entries):
            return "an entry names a global, and the oracle does not know whether that is linked"
        route = bench.toolchain.route_for(self.invocation(case, expected))
        if isinstance(route, Driven) and expected.run.undefined_by is aborts_with_debug_info:
            return (
                f"{route.name} may abort on any invalid module, so an abort on load tells nothing"
            )
        return super().obstacle(case, expected, bench)

    def observe(self, case: Case, expected: Expected, bench: Bench) -> Steps[Observation[Lines]]:
        invocation, release = self.invocation(case, expected), bench.dialect.release
        output = yield invocation
        is_link = case.command == "link"
        return observed(invocation, output, lambda e: reading.printed(e, release, is_link=is_link))

    def differences(self, expected: Expected, facts: Lines) -> Iterator[Difference]:
        wanted = reading.predicted(expected.facts)
        for due, got in zip_longest(wanted, facts, fillvalue="nothing"):
            if due != got:
                kind = "amount of metadata" if len(facts) < len(wanted) else "metadata"
                yield Difference(kind, f"expected {due[:_MOST_QUOTED]}, got {got[:_MOST_QUOTED]}")
                return

    def predictable(
        self, built: Expected, actual: Observation[Lines]
    ) -> tuple[Expected, Observation[Lines]] | None:
        """After a stray read in a type node, the tool may give any error about tags, or none.
        Any other fault must still be reported, and an accepted module must still be whole."""
        if built.ending != "erratic" or not (built.facts.attached or built.facts.named):
            return None
        rest, (*_, stray) = (
            built.fixing(filter(None, [built.run.undefined_by])),
            built.run.undefined,
        )
        run = copy(rest.run)
        run.reports = [each for each in run.reports if each.rule not in _ABOUT_TAGS]
        if actual.output.ending == "ok" and not (run.reports or built.run.reports):
            return Prediction(run, "ok", built.facts), actual
        assert stray.place
        run.reports += [Report(each, Complaint(stray.why), stray.place) for each in _ABOUT_TAGS]
        return Prediction(run, "error", built.facts), actual

    def expected_text(self, expected: Expected) -> str:
        is_ok = expected.ending == "ok"
        return self.observed_text(expected, reading.predicted(expected.facts) if is_ok else ())

    def observed_text(self, expected: Expected, facts: Lines) -> str:
        return "".join(f"{each}\n" for each in facts)

    def script(self, case: Case, expected: Expected) -> Script:
        return scripting.script(self.invocation(case, expected), expected)


VERIFYING = Verifying()
