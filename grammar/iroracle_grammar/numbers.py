"""Integer literals."""

from decimal import Decimal

from iroracle_grammar import limits
from iroracle_grammar.errors import Malformed


def parse_integer(literal: str) -> int:
    if len(literal) > limits.INTEGER_DIGITS:
        raise Malformed(f"an integer is longer than the limit of {limits.INTEGER_DIGITS} digits")
    if literal[0] not in "us":
        # Python refuses to read a very long int, but not a Decimal.
        return int(Decimal(str(literal)))
    value = int(literal[3:], 16)
    if literal[0] == "u":
        return value
    # The highest bit that is set is the sign; only zero has none.
    return value - (1 << value.bit_length()) if value else 0
