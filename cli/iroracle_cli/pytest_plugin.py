"""The conformance suite as pytest items: `pytest -p iroracle_cli.pytest_plugin --toolchain 19`.

It takes the options of `iroracle conformance`, and runs the same code.
"""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click
import pytest

from iroracle import InputError
from iroracle_cli.commands.conformance import command
from iroracle_cli.conformance_run import ConformanceRun
from iroracle_conformance.results import CaseRecord, Verdict, fails
from iroracle_conformance.suite import Check
from iroracle_grammar.strings import printable
from iroracle_toolchains.toolchain import ToolchainError

_RUN = pytest.StashKey[ConformanceRun]()
# pytest has a --strict of its own, which means nothing to this suite. So it is read, not added.
_OPTIONS = [
    option
    for option in command.params
    if isinstance(option, click.Option) and option.name not in ("strict", "as_json")
]


class CaseItem(pytest.Item):
    check: Check
    record: CaseRecord

    def runtest(self) -> None:
        record = self.record
        verdict = Verdict(record["verdict"])
        reason = printable(", ".join(record["deviations"]) or record["reason"])
        if fails(record, strict=self.config.stash[_RUN].strict):
            heading = f"{verdict} [{', '.join(record['rules'])}]: {reason}"
            pytest.fail(f"{heading}\n{printable(record['command'])}", pytrace=False)
        if "waiver" in record:
            pytest.xfail(printable(f"waived: {record['waiver']['reason']}"))
        if verdict is Verdict.XFAIL:
            pytest.xfail(reason)
        if verdict is Verdict.UNSUPPORTED:
            pytest.skip(reason)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


@contextmanager
def _as_usage_errors() -> Iterator[None]:
    try:
        yield
    except click.ClickException as error:
        raise pytest.UsageError(printable(error.format_message())) from None
    except (InputError, ToolchainError, OSError) as error:
        raise pytest.UsageError(printable(str(error))) from None


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("iroracle")
    for option in _OPTIONS:
        destination = f"iroracle_{option.name}"
        action = (
            {"action": "append_const", "const": None} if option.is_flag else {"action": "append"}
        )
        group.addoption(option.opts[0], dest=destination, help=option.help, **action)


def pytest_collection(session: pytest.Session) -> bool:
    config = session.config
    words = [
        option.opts[0] if option.is_flag else f"{option.opts[0]}={value}"
        for option in _OPTIONS
        for value in config.getoption(f"iroracle_{option.name}") or ()
    ]
    words += ["--strict"] if "--strict" in config.invocation_params.args else []
    with _as_usage_errors():
        given = command.make_context("conformance", list(words)).params
        run = config.stash[_RUN] = ConformanceRun(
            **given, words=["iroracle", "conformance", *words]
        )
        if not config.option.collectonly:
            output = ExitStack()
            config.add_cleanup(output.close)
            output.enter_context(run.claim_output())
        session.items = [_item(session, check) for check in run.plan()]
    config.hook.pytest_collection_modifyitems(session=session, config=config, items=session.items)
    config.hook.pytest_collection_finish(session=session)
    session.testscollected = len(session.items)
    return True


def _item(session: pytest.Session, check: Check) -> pytest.Item:
    name = f"{check.case.id}[{check.subject.toolchain.name}]"
    item = CaseItem.from_parent(session, name=name, nodeid=name)
    item.check = check
    session.config.hook.pytest_itemcollected(item=item)
    return item


@pytest.hookimpl(wrapper=True)
def pytest_runtestloop(session: pytest.Session) -> Generator[None, Any, Any]:
    items = [item for item in session.items if isinstance(item, CaseItem)]
    if session.config.option.collectonly or not items:
        return (yield)
    run = session.config.stash[_RUN]
    with _as_usage_errors():
        run.execute([item.check for item in items])
    for item, record in zip(items, run.records, strict=True):
        item.record = record
    finished = yield
    with _as_usage_errors():
        run.exit_status()
    return finished


@pytest.hookimpl(wrapper=True)
def pytest_report_teststatus(config: pytest.Config) -> Generator[None, Any, Any]:
    """With -q, no letter for each case: the progress bar has shown them all by now."""
    status = yield
    return (status[0], "", "") if config.get_verbosity() < 0 and status[0] != "failed" else status


def pytest_terminal_summary(
    terminalreporter: pytest.TerminalReporter, config: pytest.Config
) -> None:
    if _RUN in config.stash and config.stash[_RUN].written:
        terminalreporter.section("iroracle")
        config.stash[_RUN].summarise()
