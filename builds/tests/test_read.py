"""`iroracle_builds.read`."""

from pathlib import Path

import pytest

import iroracle
import iroracle_builds
from iroracle import InputError
from products import clang, run

SHORT = '!{i32 1, !"wchar_size", i32 2}'


def test_python_reads_what_the_command_line_reads():
    run(f"llvm-ar-22 rc lib.a {clang('a.o', '-flto -fshort-wchar')} {clang('n.o', '')}")
    with pytest.warns(UserWarning, match="skipped lib.a.n.o.: a native object"):
        (source,) = iroracle_builds.read(Path("lib.a"))
    assert (source.name, SHORT in iroracle.verify(source).flags) == ("lib.a(a.o)", True)
    assert iroracle.link(iroracle_builds.read(["a.o", clang("b.o", "-flto")])).outcome == "error"


@pytest.mark.parametrize(
    ("files", "options", "error", "advice"),
    [
        (b"BC", {}, TypeError, "takes a path, as a str or a pathlib.Path"),
        ([None], {}, TypeError, "and not NoneType"),
        (iroracle.Source("a", "b"), {}, TypeError, "and not Source"),
        ([], {}, ValueError, "at least one path"),
        ("!0 = !{}\n", {}, ValueError, "pass the text of a module to iroracle.verify"),
        ("a.o", {"llvm": 3}, ValueError, "the rules cover LLVM 11"),
        ("a.o", {}, InputError, "a.o: No such file"),
    ],
)
def test_wrong_arguments_say_what_to_pass(files, options, error, advice):
    with pytest.raises(error, match=advice):
        iroracle_builds.read(files, **options)
