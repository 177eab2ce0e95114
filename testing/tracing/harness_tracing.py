"""Measures the harness's coverage, in the tests' processes and in those that they start.

Python runs nearly three times slower while a trace function is set, even in files that are not
measured. So only our own processes are traced, and the function is unset inside busy libraries.
"""

import atexit
import builtins
import functools
import os
import sys

HARNESS = tuple(
    f"iroracle_{each}" for each in ("toolchains", "builds", "conformance", "fuzz", "reports", "cli")
)
DATA_FILE = "IRORACLE_COVERAGE_FILE"
_OURS = {"iroracle_cli", "iroracle_cli.pytest_plugin", "--multiprocessing-fork"}
_LLVM_WORKER = "iroracle_toolchains.worker_main"
_TESTS_OF_LLVM_WORKER = ("toolchains/", "fuzz/tests/test_library.py")
_FORKS_TRACED = 10
_LIBRARY_CALLS = {
    "lark": ("Lark.__init__", "Lark.parse"),
    "jinja2": ("Environment.compile",),
    "tomllib": ("loads",),
    "fastjsonschema": ("compile",),
}


def new_coverage(data_file):
    import coverage

    measuring = coverage.Coverage(
        data_file,
        data_suffix=True,
        config_file=False,
        branch=True,
        include=[f"*/{package}/*" for package in HARNESS],
    )
    measuring.set_option("run:disable_warnings", ["no-data-collected"])
    return measuring


def trace_this_process():
    is_llvm_worker = _LLVM_WORKER in sys.orig_argv
    test = os.environ.get("PYTEST_CURRENT_TEST", "")
    is_wanted = is_llvm_worker and test.startswith(_TESTS_OF_LLVM_WORKER)
    if not is_wanted and _OURS.isdisjoint(sys.orig_argv):
        return
    measuring = new_coverage(os.environ[DATA_FILE])
    _skip_libraries()
    if is_llvm_worker:
        _save_from_forks(measuring)
    atexit.register(measuring.save)
    measuring.start()


def _save_from_forks(measuring):
    """The worker is killed in the end, but each fork inherits what it has measured so far."""
    forks, real_exit = 0, os._exit

    def count():
        nonlocal forks
        forks += 1

    def save_and_exit(status):
        try:
            if forks <= _FORKS_TRACED:
                measuring.save()
        finally:
            real_exit(status)

    os.register_at_fork(before=count)
    os._exit = save_and_exit


def _skip_libraries():
    real_import = builtins.__import__
    untraced_import = _untraced(real_import)
    pending = dict(_LIBRARY_CALLS)

    def importing(name, globals=None, locals=None, fromlist=(), level=0):
        if name in sys.modules or name.startswith(HARNESS) or level:
            return real_import(name, globals, locals, fromlist, level)
        module = untraced_import(name, globals, locals, fromlist, level)
        for path in pending.pop(name, ()):
            *owners, function = path.split(".")
            owner = functools.reduce(getattr, owners, module)
            setattr(owner, function, _untraced(getattr(owner, function)))
        return module

    builtins.__import__ = importing


def _untraced(function):
    @functools.wraps(function)
    def call(*arguments, **options):
        trace = sys.gettrace()
        sys.settrace(None)
        try:
            return function(*arguments, **options)
        finally:
            sys.settrace(trace)

    return call
