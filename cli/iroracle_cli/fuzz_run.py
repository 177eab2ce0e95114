"""One run of `iroracle fuzz`."""

import random
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from rich.progress import BarColumn, TextColumn, TimeElapsedColumn

from iroracle_cli.harness import Harness, progress_bar, say_notes
from iroracle_cli.output import Failure, say, say_json
from iroracle_conformance import results
from iroracle_conformance.output_folder import locked, set_aside
from iroracle_conformance.suite import cores
from iroracle_fuzz.area import HARMLESS, all_areas
from iroracle_fuzz.campaign import MOST_FINDINGS, Campaign
from iroracle_fuzz.executors import DaskExecutor, Executor, LocalExecutor
from iroracle_fuzz.plan import Entrant, Plan
from iroracle_fuzz.state import State
from iroracle_fuzz.waivers import Waiver, read_waivers
from iroracle_reports.rendering import counted
from iroracle_toolchains.discovery import expand_names
from iroracle_toolchains.toolchain import ToolchainError

_DEFAULT_SECONDS = 60
_SECONDS_BETWEEN_LINES = 10
_SHOWN_FIELDS = (
    "id",
    "area",
    "kind",
    "toolchain",
    "cause",
    "known",
    "summary",
    "files",
    "command",
    "lit_test",
    "case",
)


@dataclass(kw_only=True)
class FuzzRun(Harness):
    areas: Sequence[str]
    seconds: float | None
    cases: int | None
    seed: int | None
    resume: bool
    scheduler: str | None
    no_library: bool
    expectations_file: Path | None

    def execute(self) -> int:
        if self.seconds and self.cases:
            raise Failure("give --seconds or --cases, not both")
        if missing := [name for name in self.areas if name not in all_areas()]:
            raise Failure(f"the area {missing[0]} has no fuzz generator")
        if self.resume and not self.results.exists():
            raise Failure(f"nothing to resume: there is no {self.results}")
        with locked(self.out):
            state = self._resumed() if self.resume else self._begun()
            state.plan = state.plan._replace(extensions=self.extensions)
            if self.expectations_file:
                self._waive(state, self.expectations_file)
            self.report.unlink(missing_ok=True)
            # Saved now, so that it resumes even if no worker ever starts.
            state.write(self.results)
            try:
                self._run(state)
            except (KeyboardInterrupt, ToolchainError):
                self.write_report()
                say(f"interrupted; go on with --resume --out {self.out}", err=True)
                raise
            self.write_report()
        self._summarise(state)
        if not state.cases:
            raise Failure("nothing was checked")
        return int(any(each["kind"] not in HARMLESS for each in state.findings.values()))

    def _begun(self) -> State:
        set_aside(self.results, [self.report])
        entrants = [
            Entrant.of(each, self.limits, use_library=not self.no_library) for each in self.subjects
        ]
        seed = random.randrange(10**9) if self.seed is None else self.seed
        plan = Plan.of(
            entrants, self.limits, areas=self.areas, seed=seed, strict=self.strict, cases=self.cases
        )
        described = [subject.record() for subject in self.subjects]
        header = results.header(
            "fuzz", self.words, described, strict=self.strict, extensions=self.extensions
        )
        header["notes"] = plan.notes
        for subject in self.subjects:
            subject.toolchain.close()
        seconds = None if self.cases else self.seconds or _DEFAULT_SECONDS
        return State(header=header, plan=plan, wanted_cases=self.cases, wanted_seconds=seconds)

    def _waive(self, state: State, file: Path) -> None:
        plan, jobs = state.plan, self.jobs or cores()
        waivers: list[Waiver] = []
        for entrant in plan.entrants:
            with closing(entrant.runner(plan.limits, plan.extensions)) as runner:
                waivers += read_waivers(
                    file, runner.subject, areas=dict(plan.turn), strict=plan.strict, jobs=jobs
                )
        state.plan = plan._replace(waivers=tuple(dict.fromkeys(waivers)))
        note = (
            f"conflicts like the {counted(len(waivers), 'case')} that {file} waives are no findings"
        )
        state.header["notes"] = list(dict.fromkeys([*state.header["notes"], note]))

    def _resumed(self) -> State:
        state = State.read(self.results)
        plan, names = state.plan, set(expand_names(self.names))
        differences = {
            "--seed": self.seed not in (None, plan.seed),
            "--strict": self.strict and not plan.strict,
            "--area": self.areas and set(self.areas) != set(dict(plan.turn)),
            "--toolchain": names and names != {each.name for each in plan.entrants},
            "--route": any(
                self.route not in (None, each.route or "tools") for each in plan.entrants
            ),
            "--llvm": any(self.llvm not in (None, each.release) for each in plan.entrants),
        }
        for option in (option for option, differs in differences.items() if differs):
            raise Failure(f"the campaign in {self.out} was begun with another {option}")
        begun_with = state.header["toolchains"][0].get("extensions", [])
        if sorted(e["sha256"] for e in begun_with) != sorted(e.digest for e in self.extensions):
            files = ", ".join(each["file"] for each in begun_with)
            how = (
                f"the extension {files}: give it in --with, unchanged" if files else "no extension"
            )
            raise Failure(f"the campaign in {self.out} was begun with {how}")
        if self.cases or self.seconds:
            state.wanted_cases = self.cases
            state.wanted_seconds = self.seconds and state.seconds + self.seconds
        say_notes(state.header["toolchains"])
        return state

    def _run(self, state: State) -> None:
        executor: Executor = (
            DaskExecutor(self.scheduler, self.jobs)
            if self.scheduler
            else LocalExecutor(self.jobs or cores())
        )
        columns = (BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}"))
        with closing(executor), progress_bar(*columns) as bar:
            task = bar.add_task("", total=state.wanted_cases or state.wanted_seconds)
            last_line = state.seconds

            def show() -> None:
                nonlocal last_line
                done = state.cases if state.wanted_cases else state.seconds
                bar.update(task, completed=done, description=_standing(state))
                if bar.disable and state.seconds > last_line + _SECONDS_BETWEEN_LINES:
                    last_line = state.seconds
                    say(_standing(state), err=True)

            Campaign(state, self.results, executor).run(show)

    def _summarise(self, state: State) -> None:
        for note in state.header["notes"]:
            say(f"note: {note}", err=True)
        for seen in state.unconfirmed:
            say(f"warning: seen, but the programs did not repeat it: {_heading(*seen)}", err=True)
            if kept := state.sightings[seen].kept:
                say(f"  its inputs are in {kept}", err=True)
        if len(state.findings) >= MOST_FINDINGS:
            say(f"warning: only the first {MOST_FINDINGS} findings are saved", err=True)
        findings = [
            {k: v for k, v in f.items() if k in _SHOWN_FIELDS} for f in state.findings.values()
        ]
        if self.as_json:
            say_json(
                {
                    "cases": state.cases,
                    "seconds": state.seconds,
                    "seed": state.plan.seed,
                    "through_programs": state.through_programs,
                    "coverage": {
                        "rules": dict(sorted(state.rules.items())),
                        "pairs": len(state.pairs),
                    },
                    "findings": findings,
                    "waived": dict(state.waived),
                    "unconfirmed": len(state.unconfirmed),
                    "results": str(self.results),
                    "report": str(self.report),
                }
            )
            return
        for each in state.findings.values():
            say(_heading(each["kind"], each["toolchain"], each["cause"], each["known"]))
            say(f"  {each['summary']}\n  {each['command']}")
        for reason, times in state.waived.most_common():
            say(f"waived {counted(times, 'conflict')}: {reason}")
        say(f"{_standing(state)}; seed {state.plan.seed}")
        say(f"results: {self.results}\nreport:  {self.report}")


def _heading(kind: str, toolchain: str, cause: str, known: str | None) -> str:
    return f"{kind} on {toolchain} ({f'known: {known}' if known else cause})"


def _standing(state: State) -> str:
    return (
        f"{state.cases:,} cases in {state.seconds:.0f} s reached {len(state.rules)} rules and"
        f" {len(state.pairs)} pairs; {len(state.findings)} findings"
    )
