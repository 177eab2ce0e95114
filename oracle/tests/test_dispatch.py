"""Rules take effect by their declarations alone."""

import ast
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import iroracle
import llvm
from iroracle.catalogue import DEVIATIONS, RULES
from iroracle.flags.examples import module
from iroracle.rule import DRIVERS, rule

PACKAGE = Path(iroracle.__file__).parent


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    """Runs a copy of the oracle that has one more file: the example in docs/development.md."""
    root = tmp_path_factory.mktemp("copy")
    shutil.copytree(PACKAGE, root / "iroracle")
    page = (PACKAGE.parents[1] / "docs" / "development.md").read_text()
    name, code = re.search(r"`oracle/(\S+)`:\n\n```python\n(.*?)```", page, re.DOTALL).groups()
    (root / name).write_text(code)

    def run(*words, given=""):
        path = os.pathsep.join([str(root), os.environ.get("PYTHONPATH", "")])
        done = subprocess.run(
            [sys.executable, "-m", "iroracle_cli", *words, "--json"],
            input=given,
            capture_output=True,
            text=True,
            cwd=root,
            env={**os.environ, "PYTHONPATH": path},
            check=False,
        )
        return json.loads(done.stdout)

    run.root = root
    return run


def test_a_new_file_takes_effect_in_link_verify_and_rules(command):
    zero = module('1, !"abi-level", i32 0')
    assert iroracle.verify(zero).outcome == "ok"
    (error,) = command("link", "-", given=zero)["diagnostics"]
    assert error["rule"] == "flags.verify.abi-level"
    old = command("verify", "--llvm", "14", "-", given=zero)
    assert (old["outcome"], old["deviations"]) == ("ok", ["abi-level-zero-is-accepted"])
    listed = command("rules", "flags.verify.abi-level")
    assert [each["id"] for each in listed["deviations"]] == old["deviations"]


@pytest.mark.parametrize(("release", "verdict"), [(14, "XFAIL"), (22, "FAIL")])
def test_a_new_file_takes_effect_in_the_suite(command, release, verdict):
    """Real LLVM has no such rule, which the example excuses only up to 14."""
    options = ["--area", "flags", "--filter", "*/abi-level-zero-is-accepted", "--jobs", "1"]
    toolchain = llvm.toolchain(release).name
    command("conformance", "--toolchain", toolchain, "--out", "out", *options)
    lines = (command.root / "out" / "results.jsonl").read_text().splitlines()
    assert [each["verdict"] for each in map(json.loads, lines) if "verdict" in each] == [verdict]


def test_an_id_is_declared_once():
    with pytest.raises(ValueError, match=r"already declared in iroracle\.flags\.extreme_rules"):
        rule("flags.merge.max", on=(), source="")(max)


def test_an_area_that_uses_the_points_of_another_says_so():
    """Otherwise it would apply only where something else had imported it."""
    for each in (*RULES.values(), *DEVIATIONS.values(), *DRIVERS):
        area = sys.modules[f"iroracle.{each.origin.area}"]
        allowed = {"", each.origin.area, *getattr(area, "EXTENDS", ())}
        assert {point.area for point in each.on} <= allowed, each.origin


def test_no_rule_just_returns_a_constant_or_an_argument():
    for each in RULES.values():
        _summary, first, *_ = ast.parse(inspect.getsource(each.function)).body[0].body
        is_bare = isinstance(first, ast.Return) and isinstance(first.value, ast.Constant | ast.Name)
        assert not is_bare, each.id
