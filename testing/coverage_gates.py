"""With --cov, fails the run if the oracle's or the harness's branch coverage is too low.

Mark a slow test `no_cover` if quicker ones reach the same code: nothing in it is then traced.
"""

import io
import json
import os
import tempfile
from pathlib import Path

import coverage
import pytest

from tracing import harness_tracing

# What the harness's tests meet in the oracle by chance does not count for the oracle.
TESTS_OF_ORACLE = ("grammar/", "oracle/", "cli/", "conformance/tests/test_documented_cases.py")
ORACLE_GATE = ("grammar and oracle", ("iroracle_grammar", "iroracle"), 95, False)
HARNESS_GATE = ("harness's branches", harness_tracing.HARNESS, 90, True)


def pytest_configure(config):
    if config.getoption("cov_source", None) and not config.getoption("no_cov"):
        config.pluginmanager.register(Gates(str(Path(".coverage").absolute())))


def _percent_of_branches(measured, include):
    """coverage.py's own figure counts lines too, which are easier to reach."""
    with tempfile.NamedTemporaryFile() as report:
        measured.json_report(include=include, outfile=report.name)
        totals = json.load(report)["totals"]
    return 100 * totals["covered_branches"] / totals["num_branches"]


class Gates:
    def __init__(self, data_file):
        self.data_file = data_file
        # Without real LLVM, most of the harness's tests skip.
        has_llvm = "llvm-22" in os.environ.get("IRORACLE_REQUIRE", "").split()
        self.harness = harness_tracing.new_coverage(data_file) if has_llvm else None
        self.lines = []

    def pytest_collection_modifyitems(self, items):
        for item in items:
            if not self.harness and not item.nodeid.startswith(TESTS_OF_ORACLE):
                item.add_marker(pytest.mark.no_cover)

    def traces_harness(self, item):
        return self.harness and not item.get_closest_marker("no_cover")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        with pytest.MonkeyPatch.context() as patch:
            if self.traces_harness(item):
                patch.setenv(harness_tracing.DATA_FILE, self.data_file)
                patch.setenv("PYTHONPATH", str(Path(harness_tracing.__file__).parent), os.pathsep)
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item):
        if item.nodeid.startswith(TESTS_OF_ORACLE) or not self.traces_harness(item):
            return (yield)
        # This pauses pytest-cov's own measurement, which takes in the oracle.
        with self.harness.collect():
            return (yield)

    @pytest.hookimpl(wrapper=True, trylast=True, specname="pytest_runtestloop")
    def pytest_save_before_the_data_is_combined(self):
        finished = yield
        if self.harness:
            self.harness.save()
        return finished

    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_runtestloop")
    def pytest_judge_after_the_data_is_combined(self, session):
        finished = yield
        if not hasattr(session.config, "workerinput") and not session.config.option.collectonly:
            gates = [ORACLE_GATE, HARNESS_GATE] if self.harness else [ORACLE_GATE]
            session.testsfailed += sum(not self.is_met(*gate) for gate in gates)
        return finished

    def is_met(self, name, packages, least, by_branches):
        combined = coverage.Coverage(self.data_file)
        combined.load()
        table = io.StringIO()
        include = [f"*/{each}/*" for each in packages]
        percent = combined.report(include=include, file=table)
        if by_branches:
            percent = min(percent, _percent_of_branches(combined, include))
        if percent < least:
            self.lines.append(table.getvalue())
        self.lines.append(f"coverage of the {name}: {percent:.1f}%, and {least}% is required")
        return percent >= least

    def pytest_terminal_summary(self, terminalreporter):
        for line in self.lines:
            terminalreporter.write_line(line)
        if not self.harness:
            terminalreporter.write_line("the harness is measured if IRORACLE_REQUIRE has llvm-22")
