"""Input past these limits is refused. docs/oracle.md lists them for users."""

FILE_BYTES = 1 << 30
FILE_TOO_LARGE = "larger than the limit of 1 GiB"
# Text behind one piece of named metadata, all of which is parsed.
PARSED_BYTES = 8 << 20
# Brackets, or pointer and function types, inside one definition. Chains of `!N` have no limit.
NESTING = 256
# Converting between decimal and binary takes quadratic time.
INTEGER_DIGITS = 20_000
# LLVM's own limit.
INTEGER_WIDTH = 1 << 23
# Brackets inside one instruction, global or type definition that is read in full.
CODE_NESTING = 100
