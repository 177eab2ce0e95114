"""Results files for the tests of what reads them."""

from iroracle_conformance import results
from iroracle_conformance.stored import read_results

HOSTILE = (
    '</pre></script><img src=x onerror="document.title=1">"\'&amp; ]]> `$(id)`\x1b[2J\udcff\ufffe'
)
SHOWN = '</pre></script><img src=x onerror="document.title=1">"\'&amp; ]]> `$(id)`\\1B[2J\\FF'
FOOTER = '{"type": "footer"}\n'


def case(verdict="PASS", **fields):
    behavior = {"outcome": "ok", "ir": "", "stderr": ""}
    return {
        "type": "case",
        "id": "flags/a",
        "area": "flags",
        "title": "",
        "source": "",
        "toolchain": "22",
        "verdict": verdict,
        "reason": "",
        "rules": ["flags.merge.max"],
        "deviations": [],
        "inputs": [],
        "command": "true",
        "expected": behavior,
        "actual": behavior,
    } | fields


def hostile_case(verdict="FAIL"):
    behavior = {"outcome": "ok", "ir": HOSTILE, "stderr": HOSTILE}
    return case(
        verdict,
        **dict.fromkeys(("id", "area", "title", "toolchain", "reason", "command"), HOSTILE),
        source="javascript:document.title=1",
        inputs=[{"name": HOSTILE, "text": HOSTILE}],
        expected=behavior,
        actual=behavior | {"ir": HOSTILE + verdict},
    )


def written(path, *cases, ending=FOOTER, strict=False, not_run=0):
    name = cases[0]["toolchain"] if cases else "22"
    toolchain = {"name": name, "version": name, "location": "", "release": 22}
    toolchain |= {"proposals": [], "notes": [name], "suite_cases": len(cases) + not_run}
    header = results.header("conformance", [name], [toolchain], strict=strict)
    path.write_text("".join(map(results.line, (header, *cases))) + ending)
    return read_results(path)
