"""Seeded builds for ld.lld: a pool of objects that is compiled once, and links drawn from it."""

import random
import re
import subprocess
from pathlib import Path

import llvm
from products import run

FUNCTIONS = [f"f{number}" for number in range(9)]
RARE = ["_start", "memcpy", "__wrap_f0", "__wrap_f1", "__real_f0"]
X86, RISCV = "--target=x86_64-linux-gnu", "--target=riscv64-linux-gnu"
MODES = {
    "full": "-flto",
    "thin": "-flto=thin",
    "split": "-flto=thin -fsplit-lto-unit",
    "unified": "-flto=thin -funified-lto",
    "plain": "-emit-llvm",
    "fat": "-flto -ffat-lto-objects",
    "native": "",
}
MIXES = [
    *(["full"], ["full", "native", "fat", "plain"], ["thin"], ["thin", "native"]),
    *(["full", "thin", "native"], ["split", "full"], ["unified", "native"], list(MODES)),
]
ODDITIES = {
    X86: [
        *("-fshort-wchar", "-fshort-wchar", "-mstack-alignment=8", "-mstack-alignment=32", "-m32"),
        *("-mcmodel=large", "-mcmodel=medium", "--target=aarch64-linux-gnu", "-g", "-gdwarf-4"),
        *("-fcf-protection=full", "-fsanitize=kcfi", "--target=x86_64-pc-linux-gnu", "-DNEEDS"),
        *["-xc++ -fsanitize=cfi-vcall -fno-sanitize-ignorelist -fvisibility=hidden"] * 2,
        *["-xc++ -fwhole-program-vtables"] * 2,
        *("-xc++ -fstrict-vtable-pointers", "-fno-plt", "clang-22", "clang-22", "clang-15"),
    ],
    RISCV: ["-mabi=lp64", "-mabi=lp64f", "-fshort-wchar", "-mcmodel=medany", "-march=rv64gcv"],
}
PRELUDE = """
#ifdef NEEDS
#pragma comment(lib, "needed")
#endif
#ifdef __cplusplus
struct S { virtual int v(); };
extern S *object;
#define EXTRA object->v()
extern "C" {
#else
#define EXTRA 1
#endif
"""
OUT_OF_SCOPE = re.compile(r"undefined |symbol not found|entry symbol|relocation")


def _source(choose):
    names = choose.sample(FUNCTIONS, 5)
    if choose.random() < 0.3:
        names[choose.randrange(3)] = choose.choice(RARE)
    count = choose.choice([1, 1, 2])
    defined, used = names[:count], names[count : count + choose.choice([0, 1, 1, 2, 3])]
    weak, hidden = "__attribute__((weak))", '__attribute__((visibility("hidden")))'
    lines = [f"{choose.choice(['', '', '', '', weak, hidden])} int {n}(int);" for n in used]
    calls = " + ".join([*(f"{name}(x)" for name in used), "EXTRA"])
    lines += [
        f"{choose.choice(['', '', '', weak])} int {n}(int x) {{ return {calls}; }}" for n in defined
    ]
    return "\n".join([PRELUDE, *lines, "#ifdef __cplusplus\n}\n#endif"])


class Pool:
    """In the current folder. Each object is compiled when it is first drawn."""

    def __init__(self, release, size):
        self.release, self._size, self._made = release, size, {}

    def object(self, choose, target, mode, oddity=""):
        key = target, mode, oddity, choose.randrange(1 + self._size // 8 if oddity else self._size)
        if key not in self._made:
            self._made[key] = self._compile(f"o{len(self._made)}.o", *key)
        return self._made[key]

    def _compile(self, name, target, mode, oddity, number):
        compiler = oddity if oddity.startswith("clang-") else f"clang-{self.release}"
        if compiler == "clang-15" and (mode in ("unified", "fat") or "kcfi" in oddity):
            mode, oddity = "full", ""
        # These need LTO, and clang 19 crashes on them in a fat object.
        if mode in ("native", "plain", "fat") and "-xc++" in oddity:
            oddity = "-xc++"
        options = f"-xc {target} {MODES[mode]} {oddity.removeprefix(compiler)}"
        source = _source(random.Random(f"{target}{mode}{oddity}{number}"))
        run(f"{compiler} -w -O1 -fPIC -fno-builtin -c {options} - -o {name}", source)
        return name

    def shared(self, choose, target):
        member = self.object(choose, target, "native")
        if not Path(f"{member}.so").exists():
            words = [llvm.program("ld.lld-22"), "-shared", "--noinhibit-exec", member]
            subprocess.run([*words, "-o", f"{member}.so"], capture_output=True, check=True)
        return Path(f"{member}.so")


def generate(pool, seed):
    """The arguments of a link, whose archives are written to a folder of its own."""
    choose, folder = random.Random(seed), Path(f"build{seed}")
    folder.mkdir()
    target = choose.choice([X86] * 5 + [RISCV])
    modes, oddness = choose.choice(MIXES), choose.choice([0, 0.1, 0.2, 0.3])
    oddities = choose.sample(ODDITIES[target], 2)

    def objects(most):
        drawn = (
            pool.object(
                choose,
                target,
                choose.choice(modes),
                choose.choice(oddities) * (choose.random() < oddness),
            )
            for _ in range(choose.randint(1, most))
        )
        return list(dict.fromkeys(drawn))

    def archive(name):
        members = " ".join(objects(5))
        run(f"llvm-ar-22 rc{choose.choice(['', '', '', 'T'])} {folder}/lib{name}.a {members}")

    def library(name):
        archive(name)
        if choose.random() < 0.3:
            (folder / f"lib{name}.so").write_bytes(pool.shared(choose, target).read_bytes())
        (folder / f"lib{name}_script.a").write_text(f"/* a script */ GROUP(lib{name}.a)")
        path = f"{folder}/lib{name}.a"
        return choose.choice(
            [
                *[[path], [f"-l{name}"]] * 3,
                *(["-l", name], [f"--library={name}"], [f"-l:lib{name}.a"], [f"-l{name}_script"]),
                ["-Bstatic", f"-l{name}", "-Bdynamic"],
                ["--push-state", "-static", f"-l{name}", "--pop-state"],
                ["--whole-archive", path, "--no-whole-archive"],
                ["--start-group", path, f"-l{name}", "--end-group"],
            ]
        )

    loose = objects(4)
    parts = [[each] for each in loose[:2]] + [["--start-lib", *loose[2:], "--end-lib"]]
    parts += map(library, "abc"[: choose.randint(1, 3)])
    if "-DNEEDS" in oddities:
        archive("needed")
    name, other = choose.sample(FUNCTIONS, 2)
    options = [
        *(["-u", name], [f"--undefined={other}"], ["--entry", name], ["--undefined-glob=f[12]"]),
        *(["--wrap", "f0"], ["--wrap=f1"], [f"--defsym=alias={name}"], ["--fat-lto-objects"]),
        *(["--lto-O0"], ["--lto=full"], ["--lto=thin"], ["-m", "elf_x86_64"], ["--fatal-warnings"]),
    ]
    known = [
        each for each in options if pool.release > 15 or not re.match("--lto=|--fat-", each[0])
    ]
    parts += choose.sample(known, choose.choice([0, 0, 1, 1, 2]))
    choose.shuffle(parts)
    kind = choose.choice([["-shared"], ["-shared"], ["-pie", "--unresolved-symbols=ignore-all"]])
    search = choose.choice([[f"-L{folder}"], ["-L", str(folder)], [f"--library-path={folder}"]])
    return [
        *kind,
        "--allow-multiple-definition",
        *search,
        *(word for each in parts for word in each),
    ]


def really_link(command):
    """The errors that the verdict covers, and the members pulled in if lld got that far."""
    why = Path("why.txt")
    why.unlink(missing_ok=True)
    words = [*command, f"--why-extract={why}", "--threads=1", "--error-limit=0", "-o", "/dev/null"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    errors = [line for line in done.stderr.splitlines() if re.search(r"error:|ERROR", line)]
    errors = [each for each in errors if not OUT_OF_SCOPE.search(each)]
    if not why.exists():
        return errors, None
    rows = (line.split("\t") for line in why.read_text().splitlines()[1:])
    # What the generated code needs is pulled in after LTO.
    return errors, [(_plain(member), symbol) for by, member, symbol in rows if "lto." not in by]


def _plain(member):
    return re.sub(r"\(.*/", "(", member)


def has_same_members(explanation, real):
    """lld names the member that ends up defining the symbol, which need not be the first."""
    ours = {_plain(each["input"]): each["symbol"] for each in explanation["members"]}
    if explanation["linker"]["release"] == 15:
        # It pulls in what generated code may call, without saying so.
        ours = {name: why for name, why in ours.items() if why != "memcpy" or name in dict(real)}
    symbols = sorted(symbol for _, symbol in real)
    return sorted(ours.values()) == symbols and ours.keys() >= dict(real).keys()
