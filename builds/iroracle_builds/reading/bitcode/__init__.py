"""Reads the flags of bitcode as they were written, which LLVM cannot: it upgrades as it reads.

Everything else is skipped over, so the cost hardly grows with the code or the debug info.
The format is https://llvm.org/docs/BitCodeFormat.html.
"""
