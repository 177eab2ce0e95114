"""Gathers the cases, and runs them on every core."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fnmatch import fnmatchcase
from importlib.resources import files
from itertools import chain, groupby
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from iroracle.api import Source
from iroracle.catalogue import DEVIATIONS
from iroracle.dialect import Dialect
from iroracle.extending.model import Extension
from iroracle.rule import AnyDeviation, rules_in
from iroracle_conformance import results
from iroracle_conformance.areas import areas, experiment_for
from iroracle_conformance.batching import batch_key, batches
from iroracle_conformance.case import Case, numbered
from iroracle_conformance.documented import read_folder
from iroracle_conformance.expectations import Expectations
from iroracle_conformance.recording import planned, run_batch
from iroracle_conformance.results import CaseRecord
from iroracle_conformance.subject import Subject


class Check(NamedTuple):
    case: Case
    subject: Subject


def documented_cases() -> list[Case]:
    folders = (files(area.package) / "cases" for area in areas().values())
    return [case for folder in folders for case in read_folder(folder, "")]


def all_cases(folders: Sequence[Path] = (), extensions: tuple[Extension, ...] = ()) -> list[Case]:
    """The built-in cases, those for the extensions, and the documented cases in the folders."""
    dialect = Dialect(extensions=extensions)
    own = [
        replace(case, is_own=True)
        for folder in folders
        for case in read_folder(folder, f"{folder.resolve().name}/", rules_in(dialect))
    ]
    for case in own:
        # Refuse unreadable IR now, and not halfway through the run.
        inputs = tuple(Source(f"{case.id}: {name}", text) for name, text in case.inputs)
        experiment_for(case).answer(replace(case, inputs=inputs), Dialect())
        experiment_for(case).predict(replace(case, inputs=inputs), Dialect())
    generated = [case for area in areas().values() for case in area.generate()]
    own += [case for area in areas().values() for case in area.generate_for(dialect)]
    return [*own, *documented_cases(), *map(reproducer_of, DEVIATIONS.values()), *generated]


def reproducer_of(deviation: AnyDeviation) -> Case:
    rule = deviation.rules[0]
    return Case(
        id=f"{rule.area}/deviation/{deviation.id}",
        title=deviation.summary,
        source=rule.source,
        rules=(rule.id,),
        command=deviation.reproducer.command,
        inputs=numbered(deviation.reproducer.inputs),
    )


def select(
    cases: Sequence[Case],
    subjects: Sequence[Subject],
    *,
    areas: Sequence[str] = (),
    globs: Sequence[str] = (),
) -> list[Check]:
    wanted = chosen(cases, areas=areas, globs=globs)
    return [
        Check(case, subject)
        for subject in subjects
        for case in wanted
        if subject.dialect.release in case.releases
    ]


def chosen(cases: Sequence[Case], *, areas: Sequence[str], globs: Sequence[str]) -> list[Case]:
    """A glob is tried on a case's id, on the id without its area, and on the rules it names."""
    # A list of ids may be as long as the suite, so those are looked up.
    plain, patterns = set(globs), [each for each in globs if set(each) & set("*?[")]

    def is_wanted(case: Case) -> bool:
        names = (case.id, case.id.partition("/")[2], *case.rules)
        is_named = not globs or not plain.isdisjoint(names)
        is_matched = is_named or any(fnmatchcase(n, glob) for n in names for glob in patterns)
        return is_matched and (not areas or case.area in areas)

    return list(filter(is_wanted, cases))


def checkable(cases: Sequence[Case], subject: Subject) -> dict[str, tuple[int, int]]:
    """For each area, how many cases the toolchain can be asked, and how many its release has."""
    counts = dict.fromkeys(areas(), (0, 0))
    for case, _ in select(cases, [subject]):
        able, total = counts[case.area]
        counts[case.area] = able + (not isinstance(planned(case, subject), str)), total + 1
    return counts


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batched(checks: Sequence[Check]) -> Iterator[tuple[list[Case], Subject]]:
    """Only neighbours share a process, so that the results keep their order."""
    for (key, _), group in groupby(checks, lambda each: (batch_key(each.case), id(each.subject))):
        alike = list(group)
        for batch in batches([key] * len(alike)):
            yield [alike[at].case for at in batch], alike[0].subject


def run_suite(
    checks: Sequence[Check],
    path: Path,
    *,
    header: dict[str, Any],
    jobs: int | None = None,
    expectations: Expectations | None = None,
    on_record: Callable[[CaseRecord], None] = lambda _: None,
) -> list[CaseRecord]:
    """Judge each check and write the results, in the order given."""
    started = monotonic()
    records = []
    # Threads will do: most of a case's time is spent in the tool's process.
    pool = ThreadPoolExecutor(jobs or cores() + 1)
    try:
        with path.open("w", encoding="ascii") as stream:
            stream.write(results.line(header))
            stream.flush()
            for record in chain.from_iterable(pool.map(lambda b: run_batch(*b), _batched(checks))):
                if expectations:
                    record = expectations.waive(record, strict=header["strict"])
                records.append(record)
                stream.write(results.line(record))
                on_record(record)
            seconds = round(monotonic() - started, 2)
            footer = {"type": "footer", "counts": results.count(records), "seconds": seconds}
            if expectations:
                footer["stale"] = expectations.stale()
            stream.write(results.line(footer))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return records
