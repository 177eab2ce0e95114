"""The report of every installed release: its size, and how soon Chromium has it ready."""

import os
import shutil
import subprocess
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.timing import IRORACLE, show

_ROUNDS = 5
_NOTE_WHEN_READY = """
new MutationObserver(() => {
  if (document.body?.classList.contains("ready")) window.readyAt ??= performance.now();
}).observe(document, { subtree: true, attributeFilter: ["class"] });
"""


def measure(scratch: Path) -> None:
    """`IRORACLE_RESULTS` may name a folder of earlier results, which saves running the suite."""
    results = os.environ.get("IRORACLE_RESULTS")
    if not results:
        results = str(scratch / "results")
        _iroracle("conformance", "--toolchain", "all", "--out", results)
    page = scratch / "report.html"
    _iroracle("report", results, "-o", str(page))
    show("size", f"{page.stat().st_size / 1e6:.1f} MB")
    times = sorted(_seconds_until_ready(page))
    show("all cases ready", f"{times[0]:.2f} s at best, {times[len(times) // 2]:.2f} s median")


def _iroracle(*words: str) -> None:
    subprocess.run([*IRORACLE, *words], check=True, stdout=subprocess.DEVNULL)


def _seconds_until_ready(path: Path) -> list[float]:
    times = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(_ROUNDS):
            page = browser.new_page()
            page.add_init_script(_NOTE_WHEN_READY)
            page.goto(path.as_uri())
            times.append(page.wait_for_function("window.readyAt").json_value() / 1000)
            page.close()
    return times
