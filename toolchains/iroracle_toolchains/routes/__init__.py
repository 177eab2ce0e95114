"""The ways to have an operation done without LLVM's own tools. docs/toolchains.md has them."""
