"""Runs the commands of docs/walkthroughs.md, and looks for the output that it shows."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import llvm
from command_line import IRORACLE
from faults import FAULTS

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/walkthroughs.md").read_text()
SECTIONS = dict(each.split("\n", 1) for each in PAGE.split("\n\n## ")[1:])
STEP = re.compile(r"^\$ (.*<<'EOF'\n(?:.*\n)*?EOF|.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def steps(text):
    """Each command, with the lines that are shown of its output."""
    blocks = re.findall(r"^```console\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    return [(c, shown.splitlines()) for block in blocks for c, shown in STEP.findall(block)]


def link_programs(folder, release, *names):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        (folder / name).symlink_to(llvm.program(f"{name}-{release}"))


@pytest.mark.no_cover
@pytest.mark.parametrize("title", SECTIONS)
def test_a_walkthrough_gives_what_it_shows(title, tmp_path):
    text = SECTIONS[title]
    link_programs(tmp_path / "path", 22, "clang", "ld.lld", "llvm-ar")
    llvm.script(tmp_path / "path/iroracle", f'exec {shlex.join(IRORACLE)} "$@"')
    if "/opt/" in text:
        link_programs(tmp_path / "opt/my-llvm/bin", 22, "clang", "ld.lld")
        link_programs(tmp_path / "opt/old-llvm/bin", 19, "clang", "ld.lld")
    if "`build/`" in text:
        llvm.wrapped(tmp_path / "build", **FAULTS["max is min"].bodies)
    environment = os.environ | {"PATH": f"{tmp_path / 'path'}:{os.environ['PATH']}"}
    assert steps(text)
    for command, shown in steps(text.replace("/opt/", "opt/")):
        done = subprocess.run(
            command,
            shell=True,
            cwd=tmp_path,
            env=environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
        assert done.returncode in ((0, 1) if shown else (0,)), (command, done.stdout)
        for line in shown:
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert re.search(f"^{pattern}$", done.stdout, re.MULTILINE), (line, done.stdout)


def test_the_readme_shows_only_output_that_a_walkthrough_checks():
    checked = {line for _, shown in steps(PAGE) for line in shown}
    examples = steps((ROOT / "README.md").read_text())
    assert len(examples) >= len(SECTIONS)
    assert {line for _, shown in examples for line in shown} <= checked
