"""Verdicts and pulled-in members against real lld, on generated builds.

IRORACLE_BUILDS=2000 runs that many with lld 22, and a tenth as many with each older lld.
"""

import os
import shutil
from collections import Counter

import pytest

import llvm
from iroracle_builds import explain
from random_builds import Pool, generate, has_same_members, really_link

BUILDS = int(os.environ.get("IRORACLE_BUILDS", 40))


@pytest.mark.parametrize("release", [22, 19, 15])
@pytest.mark.usefixtures("one_worker")
def test_generated_builds_link_as_predicted(release):
    count = BUILDS if release == 22 else max(BUILDS // 10, 8)
    linker, pool = llvm.program(f"ld.lld-{release}"), Pool(release, size=min(3 + count // 50, 16))
    seen, wrong = Counter(), []
    for seed in range(count):
        command = [linker, *generate(pool, f"{release}-{seed}")]
        errors, members = really_link(command)
        ours = explain(command, deep=False).as_json()
        seen[ours["verdict"], "fails" if errors else "links"] += 1
        findings = [each for kind in ("conflicts", "incompatible", "other") for each in ours[kind]]
        causes = (each for each in findings if each["effect"] == ours["verdict"])
        seen.update({(ours["verdict"], *(each["only_if"] or [each["rule"]])) for each in causes})
        seen["members compared"] += len(members or ())
        is_false = ours["verdict"] == ("links" if errors else "fails")
        if is_false or (members is not None and not has_same_members(ours, members)):
            wrong.append((" ".join(command), ours["verdict"], errors[:1], members, ours["members"]))
        else:
            shutil.rmtree(f"build{release}-{seed}")
    print(f"lld {release}: {dict(seen)}", *wrong, sep="\n")
    assert not wrong
    assert seen["links", "links"]
    assert seen["fails", "fails"]
    assert seen["members compared"]
