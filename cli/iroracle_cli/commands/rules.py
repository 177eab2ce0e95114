import difflib
from typing import Any

import click

from iroracle.catalogue import DEVIATIONS
from iroracle.dialect import Dialect, describe
from iroracle.extending.model import Extension
from iroracle.rule import rules_in
from iroracle.triage import KINDS
from iroracle_cli import options
from iroracle_cli.output import Failure, say, say_json
from iroracle_cli.rules_listing import listing, overview
from iroracle_conformance.results import describe_deviation, describe_rule
from iroracle_reports.defects import by_cause


@click.command("rules")
@click.argument("id", required=False)
@options.llvm("Only those of this release.")
@options.additions("With --llvm, this proposal's too.")
@click.option("--all", "is_whole", is_flag=True, help="List every rule and deviation.")
@click.option("--bug-report", is_flag=True, help="Print a draft report of the deviation ID.")
@options.as_json
def command(
    id: str | None,
    llvm: int | None,
    proposals: tuple[str, ...],
    extensions: tuple[Extension, ...],
    is_whole: bool,
    bug_report: bool,
    as_json: bool,
) -> None:
    """Show the rules, and the known deviations from them.

    Without ID, this is an overview. ID is a rule, a deviation, a kind of deviation such as
    wrong-code, or the start of some rules' ids such as flags.merge.

    --bug-report runs the deviation's reproducer on an installed release that has it, and prints
    Markdown for LLVM's tracker. It sends nothing.
    """

    def applies(each: Any) -> bool:
        return llvm is None or (llvm in each.releases and each.proposal in (None, *proposals))

    def is_named(defect: dict[str, Any]) -> bool:
        names = (defect["id"], defect["kind"], *defect["aliases"])
        return id in names or not named.isdisjoint(defect["rules"])

    dialect = Dialect(extensions=extensions)
    known = rules_in(dialect)
    named = {each for each in known if id in (None, each) or each.startswith(f"{id}.")}
    if not (named or id in DEVIATIONS or id in KINDS):
        close = difflib.get_close_matches(id or "", [*known, *DEVIATIONS, *KINDS], n=1)
        raise Failure(
            f"no rule or deviation '{id}'" + "".join(f"; did you mean {c}?" for c in close)
        )
    if bug_report:
        _report_bug(id, llvm, as_json)
        return
    rules = [describe_rule(known[each]) for each in sorted(named) if applies(known[each])]
    defects = by_cause(map(describe_deviation, filter(applies, DEVIATIONS.values())))
    defects = list(filter(is_named, defects))
    defects = [each for each in defects if each["id"] not in dialect.fixed]
    if as_json:
        say_json({"rules": rules, "deviations": defects})
    elif id or is_whole:
        say(listing(rules, defects, in_detail=bool(id) and id not in KINDS))
    else:
        say(overview(rules, defects))
        if own := [each for each in rules if each["extension"]]:
            say(f"\n{listing(own, [], in_detail=False)}")


def _report_bug(id: str | None, llvm: int | None, as_json: bool) -> None:
    from iroracle_reports.bug_report import bug_report

    if id not in DEVIATIONS:
        raise Failure("--bug-report needs the id of a deviation; `iroracle rules --all` lists them")
    deviation = DEVIATIONS[id]
    if llvm and llvm not in deviation.releases:
        raise Failure(f"LLVM {llvm} does not have {id}; it is in {describe(deviation.releases)}")
    draft = bug_report(deviation, [llvm] if llvm else deviation.releases)
    if as_json:
        say_json({"id": id, "bug_report": draft})
    else:
        say(draft.rstrip())
