"""The fates of pragmas under real clangs.

data/pragmas/fates.jsonl is model-labelled from clang 22's final IR. Other expected values were read
from the remarks and final IR of plain compiles.
"""

import json
import re
from pathlib import Path

import pytest

from iroracle_builds import audit
from llvm import program, script

DATA = Path(__file__).parent / "data" / "pragmas"


def fates(text, *options, folder, release=22, name="a.c"):
    (folder / name).write_text(text)
    found = audit([program(f"clang-{release}"), "-O2", *options, "-c", folder / name])
    assert not found.failures
    return found


def by_line(found):
    return {each.line: (each.status, each.pass_name) for each in found.pragmas}


def test_each_pragma_has_its_labelled_fate():
    found = audit([program("clang-22"), "-O2", "-fopenmp-simd", "-c", DATA / "pragmas.c"])
    labels = [json.loads(line) for line in (DATA / "fates.jsonl").read_text().splitlines()]
    assert [each.line for each in found.pragmas] == [each["line"] for each in labels]
    for pragma, label in zip(found.pragmas, labels, strict=True):
        assert {"honoured": True, "removed": None}.get(pragma.status, False) is label["honoured"]
        assert pragma.is_honoured or (pragma.pass_name, bool(pragma.advice)) == (
            label["pass"],
            True,
        )
        assert pragma.copies[0].line == label["loop_line"] or "omp" in pragma.pragma
    statuses = {each.line: each.status for each in found.pragmas}
    assert [statuses[line] for line in (13, 25, 45, 57, 69, 116)] == [
        *("invalid", "refused", "other-factor", "not-attempted", "unattached", "lost")
    ]
    copies = [(each.function, each.status) for each in found.pragmas[-1].copies]
    assert copies == [("shift_far", "honoured"), ("shift_near", "other-factor")]


LOSSES = {
    "compares_to_switch": "simplifycfg",
    "merges_equality_tests": "simplifycfg",
    "cleanup_switch": "simplifycfg",
    "cleanup_front_end": "clang-codegen",
    "empty_outer_latch": "simplifycfg",
    "sccp_latch": "ipsccp",
    "unswitch_invariant_latch": "simple-loop-unswitch",
    "threading_latch": "ipsccp",
    "merges_stores2": "instcombine",
    "merges_conditional_stores": "simplifycfg",
    "forms_memset": "memcpyopt",
}


@pytest.mark.parametrize(
    ("release", "functions"),
    [(22, list(LOSSES)), (19, ["sccp_latch"]), (15, ["unswitch_invariant_latch"])],
)
def test_a_loss_names_its_pass(release, functions, tmp_path):
    head, *bodies = re.split(r"(?m)^(?=void \w+\(.*\{)", (DATA / "lost-hints.c").read_text())
    kept = [each for each in bodies if re.match(r"void (\w+)", each)[1] in (*functions, "flatten")]
    found = fates(head + "".join(kept), "-O3", "-fopenmp-simd", folder=tmp_path, release=release)
    failed = [each for each in found.pragmas if not each.is_honoured]
    assert {each.status for each in failed} <= {"lost", "unattached"}
    named = {each.copies[0].function: each.pass_name for each in failed}
    assert named == {each: LOSSES[each] for each in functions}


CXX = """void g(int);
template <int N> void each(const int *a, int n) {
#pragma unroll N
  for (int i = 0; i < n; i++) g(a[i]);
}
template <class F> void times(int n, F f) {
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++) f(i);
}
template <class T> void never(T *a) {
#pragma unroll 2
  for (;;) g(*a);
}
void use(int *a, int n) {
  each<2>(a, n), each<4>(a, n);
  times(n, [=](int i) { a[i] += 1; }), times(n, [](int i) { g(i); });
  auto calls = [](int k) {
    #pragma clang loop unroll(full)
    for (int i = 0; i < k; i++) g(i);
  };
  calls(3), calls(n);
}
"""


@pytest.mark.parametrize("release", [15, 19, 22])
def test_templates_and_lambdas_have_one_entry_with_each_copy(release, tmp_path):
    found = fates(CXX, "-g", folder=tmp_path, release=release, name="a.cpp")
    each, times, calls = found.pragmas
    assert [copy.reason for copy in each.copies] == ["unrolled by 2", "unrolled by 4"]
    assert [copy.status for copy in times.copies] == ["honoured", "refused"]
    assert sorted(copy.status for copy in calls.copies) == ["honoured", "refused"]
    assert (each.status, times.status, calls.status) == ("honoured", "refused", "refused")
    assert (calls.line, calls.column) == (18, 5)
    assert [place.line for place in found.unused] == [11]


MACROS = """void g(int);
#define SAY(x) _Pragma(#x)
#define BY_FOUR SAY(unroll 4)
#define BOTH(n) BY_FOUR for (int i = 0; i < m; i++) \\
  _Pragma("clang loop unroll(full)") for (int j = 0; j < n; j++) g(j);
#define AS_IT_IS(x) x
void f(int n, int m) {
  BOTH(3)
  BOTH(n)
  BY_FOUR
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) g(j);
  AS_IT_IS(
    BY_FOUR
    for (int i = 0; i < n; i++) g(2 * i);
  )
}
"""


@pytest.mark.parametrize("release", [15, 22])
def test_a_macro_that_holds_the_loop_has_one_entry(release, tmp_path):
    found = fates(MACROS, "-O1", folder=tmp_path, release=release)
    assert [(p.line, p.macro, {c.status for c in p.copies}) for p in found.pragmas] == [
        (8, "BOTH", {"honoured"}),
        (9, "BOTH", {"honoured", "refused"}),
        (10, None, {"honoured"}),
        (12, None, {"honoured"}),
    ]


LOOP = "  for (int i = 0; i < n; i++) a[i] *= 3;\n"
KINDS = {
    "clang loop vectorize(disable)": "honoured",
    "clang loop interleave(disable)": "honoured",
    "clang loop interleave_count(3)": "invalid",
    "clang loop distribute(disable)": "honoured",
    "clang loop vectorize_predicate(enable)": "honoured",
    "clang loop vectorize(enable) vectorize_predicate(disable)": "honoured",
    "clang loop pipeline(disable)": "unknown",
    "clang loop unroll(full) vectorize(enable)": "unattached",
    "unroll": "refused",
    "GCC unroll 4": "honoured",
    "nounroll_and_jam": "honoured",
    "omp simd safelen(4)": "honoured",
}


def test_each_kind_of_pragma(tmp_path):
    text = "".join(
        f"void f{n}(int *a, int n) {{\n#pragma {each}\n{LOOP}}}\n" for n, each in enumerate(KINDS)
    )
    found = fates(text, "--target=x86_64-linux", "-mavx2", "-fopenmp-simd", folder=tmp_path)
    assert {each.pragma: each.status for each in found.pragmas} == KINDS


NESTS = """void g(int);
void jam(int *restrict out, const int *restrict v, long n) {
#pragma unroll_and_jam(4)
  for (long i = 0; i < n; i++) {
    int s = 0;
    for (long j = 0; j < 1000; j++) s = s * 31 + v[i + j];
    out[i] = s;
  }
#pragma unroll_and_jam(4)
  for (long i = 0; i < n; i++) g(i);
#pragma clang loop vectorize(enable)
  for (long i = 0; i < n; i++) for (long j = 0; j < n; j++) out[i * n + j] += j;
#pragma unroll 2
  for (int i = 0; i < 1; i++) g(i);
}
static void calls(int n) {
#pragma unroll 2
  for (int i = 0; i < n; i++) g(i);
}
void dead(int n) { int is_on = 0; if (is_on) calls(n); }
"""


def test_nests_and_loops_that_go_without_a_remark(tmp_path):
    found = by_line(fates(NESTS, "-mllvm", "-enable-unroll-and-jam", folder=tmp_path))
    assert [status for status, _ in found.values()] == [
        *("honoured", "refused", "refused", "removed", "removed")
    ]


def test_a_copy_that_loses_its_hint_spoils_one_that_keeps_it(tmp_path):
    text = """int h(void);
    static inline __attribute__((always_inline)) void until(int k) {
    #pragma unroll 4
      do { if (h() == 1) break; } while (k || h() > 5);
    }
    void varying(void) { until(0); }
    void constant(void) { until(1); }
    """
    (pragma,) = fates(text, folder=tmp_path).pragmas
    assert {(each.function, each.status) for each in pragma.copies} == {
        ("varying", "honoured"),
        ("constant", "lost"),
    }
    assert pragma.status == "lost"


@pytest.mark.parametrize(
    ("pragma", "release", "options", "fate"),
    [
        ("omp simd", 22, [], ("unattached", "clang-codegen")),
        ("nounroll", 22, ["-O0"], ("not-attempted", None)),
        ("clang loop vectorize(enable) unroll_count(8)", 19, [], ("unattached", "clang-codegen")),
        ("clang loop vectorize(disable) unroll_count(4)", 19, ["-O1"], ("lost", "loop-vectorize")),
    ],
)
def test_what_the_command_or_the_release_decides(pragma, release, options, fate, tmp_path):
    text = f"void f(int *a, int n) {{\n#pragma {pragma}\n{LOOP}}}\n"
    assert by_line(fates(text, *options, folder=tmp_path, release=release)) == {2: fate}


def test_opencl_has_an_attribute_in_place_of_the_pragma(tmp_path):
    text = (
        f"kernel void f(global int *a, int n) {{\n__attribute__((opencl_unroll_hint(2)))\n{LOOP}}}"
    )
    found = fates(text, "-cl-no-stdinc", folder=tmp_path, name="a.cl")
    assert [(each.name, each.status) for each in found.pragmas] == [
        ("opencl_unroll_hint(2)", "honoured")
    ]


def test_without_its_remark_nothing_is_honoured(tmp_path):
    """The compiler is a wrapper that empties the record of remarks."""
    clang, wrapper = program("clang-22"), tmp_path / "clang"
    script(
        wrapper,
        f"""case "$*" in *-###*) {clang} "$@" 2>&1 | sed 's,^ "[^"]*", "{wrapper}",' >&2; exit
        esac
        {clang} "$@"; for each; do case $each in *.yaml) : >$each;; esac; done""",
    )
    loops = "".join(
        f"#pragma clang loop {each}\n{LOOP}" for each in ("vectorize(enable)", "unroll_count(2)")
    )
    (tmp_path / "a.c").write_text(f"void f(int *a, int n) {{\n{loops}}}")
    found = audit([wrapper, "-O2", "-c", tmp_path / "a.c"])
    assert [each.status for each in found.pragmas] == ["unknown", "unknown"]
