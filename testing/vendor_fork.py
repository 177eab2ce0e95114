"""Stands in for a fork of LLVM with the behaviour Or (9) and the key `vendor.abi`.

It wraps the real tools, and shares no code with the oracle. Each Or flag gets the merged value and
a stock behaviour, marked by the width i16, so LLVM does all the rest. FAULT spoils it.
Usage: vendor_fork.py FAULT PROGRAM ARGUMENT...
"""

import re
import subprocess
import sys
from functools import reduce
from operator import or_, xor
from pathlib import Path

FAULTS = {
    "xor": lambda values: reduce(xor, values),
    "last wins": lambda values: values[-1],
    "third module ignored": lambda values: reduce(or_, values[:2]),
    "eight bits": lambda values: reduce(lambda a, b: (a | b) & 255, values),
    "any type": None,
    "any abi": None,
}
FLAG = re.compile(r'(?<== )!\{i32 (\d+), (!"[^"]*"), (.*)\}$', re.MULTILINE)
ABI = re.compile(r'= !\{i\d+ (?!3,)\d+, !"vendor\.abi", (?!i\d+ [123]\})')


def lowered(texts, fault):
    flags = [found for text in texts for found in FLAG.findall(text)]

    def lower(found):
        behavior, key, value = found.groups()
        if behavior != "9":
            return found[0]
        taken = {b for b, k, _ in flags if k == key}
        taken |= {"7"} if "2" in taken or fault == "any type" else set()
        own = [re.fullmatch(r"(i\d+) (\d+)", v) for b, k, v in flags if (b, k) == ("9", key)]
        if all(own):
            merge = FAULTS.get(fault) or (lambda values: reduce(or_, values))
            value = f"{own[0][1]} {merge([int(each[2]) for each in own])}"
        return f"!{{i16 {next(b for b in '7156' if b not in taken)}, {key}, {value}}}"

    return [FLAG.sub(lower, text) for text in texts]


def main(fault, *words):
    files = [Path(each) for each in words if each.endswith(".ll")]
    originals = [file.read_text("latin-1") for file in files]

    def write(texts):
        for file, text in zip(files, texts, strict=True):
            file.write_text(text, "latin-1")

    write(lowered(originals, fault))
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True, errors="surrogateescape")
    write(originals)
    if not done.returncode and fault != "any abi" and ABI.search(done.stdout):
        sys.exit("the vendor's ABI level is out of range")
    print(re.sub(r"= !\{i16 \d,", "= !{i32 9,", done.stdout), end="")
    sys.exit(done.returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])
