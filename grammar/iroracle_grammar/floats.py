"""Floating-point literals, in the forms before LLVM 23 and in those from it.

The old forms are exact decimals, a double's bits as `0x...`, and a wider or narrower type's own
bits after a letter, as in `0xH3C00`. The new ones are any decimal, `0x1.8p1`, `+inf`, `+qnan`,
`+nan(0x1)`, `+snan(0x1)`, and any type's own bits as `f0x...`.
"""

import re
import struct
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from iroracle_grammar.errors import Malformed

NEW_FORMS_SINCE = 23
_ZERO = re.compile(r"0\.000000e\+00|0x[HRKLM]0+")
_WORD = 1 << 64
# No format reaches beyond these, and they keep the arithmetic short.
_LONGEST, _MOST_EXPONENT = 20_000, 20_000


class _Format(NamedTuple):
    letter: str
    """After `0x` in the old form. Without one, a value is written as the double that it equals."""
    exponent_bits: int
    fraction_bits: int
    stores_one: bool = False
    """The 1 before the point has a bit of its own."""

    @property
    def sign(self) -> int:
        return 1 << self.exponent_bits + self.fraction_bits + self.stores_one

    @property
    def infinity(self) -> int:
        return self.sign - (1 << self.fraction_bits)

    @property
    def quiet(self) -> int:
        return 1 << self.fraction_bits - 1

    @property
    def _least_exponent(self) -> int:
        return 2 - (1 << self.exponent_bits - 1)

    def nearest(self, magnitude: Fraction) -> int:
        """Its bits. Raises ValueError if it is too large, or so small that it would be zero."""
        if not magnitude:
            return 0
        exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
        exponent = max(exponent - (magnitude < Fraction(2) ** exponent), self._least_exponent)
        digits = round(magnitude / Fraction(2) ** (exponent - self.fraction_bits))
        bits = (exponent - self._least_exponent << self.fraction_bits) + digits
        biased, fraction = divmod(bits, 1 << self.fraction_bits)
        if self.stores_one:
            bits = (2 * biased + bool(biased) << self.fraction_bits) + fraction
        if not bits or biased >= (1 << self.exponent_bits) - 1:
            raise ValueError
        return bits

    def magnitude(self, bits: int) -> Fraction:
        """Of a finite value."""
        biased = bits % self.sign >> self.fraction_bits + self.stores_one
        digits = bits % (1 << self.fraction_bits) + (bool(biased) << self.fraction_bits)
        exponent = self._least_exponent + max(biased - 1, 0) - self.fraction_bits
        return digits * Fraction(2) ** exponent

    def is_finite(self, bits: int) -> bool:
        return bits % self.sign < self.infinity


_DOUBLE = _Format("", 11, 52)
_TWO_DOUBLES = _Format("", 11, 105)
_FORMATS = {
    "half": _Format("H", 5, 10),
    "bfloat": _Format("R", 8, 7),
    "float": _Format("", 8, 23),
    "double": _DOUBLE,
    "x86_fp80": _Format("K", 15, 63, stores_one=True),
    "fp128": _Format("L", 15, 112),
    # The sum of two doubles. This is the larger one, which is in the low bits.
    "ppc_fp128": _Format("M", 11, 52),
}
FLOAT_TYPES = frozenset(_FORMATS)


def float_zero(type_name: str, release: int) -> str:
    return _spelt(type_name, 0, release)


def is_float_zero(spelt: str) -> bool:
    return bool(_ZERO.fullmatch(spelt))


def is_positive_float(type_name: str, spelt: str) -> bool:
    """Whether a value as it is printed is finite and above zero."""
    # A short decimal is printed only where it reads back as the value, in either form.
    return 0 < _read(type_name, spelt, NEW_FORMS_SINCE) < _FORMATS[type_name].infinity


def spell_float(type_name: str, literal: str, release: int) -> str:
    """The literal as the release prints it. Like the release, refuse one that the type cannot hold.

    The forms that only a newer LLVM prints are read too.
    """
    return _spelt(type_name, _read(type_name, literal, release), release)


def float_bits(type_name: str, literal: str) -> int:
    """The type's own bits, whichever release printed the literal."""
    return _read(type_name, literal, NEW_FORMS_SINCE)


def in_old_form(type_name: str, literal: str) -> str:
    """The same value for a release before 23, whichever release printed it."""
    try:
        return spell_float(type_name, literal, NEW_FORMS_SINCE - 1)
    except Malformed:
        return _spelt(type_name, float_bits(type_name, literal), NEW_FORMS_SINCE - 1)


def _read(type_name: str, literal: str, release: int) -> int:
    try:
        return _bits(type_name, literal, release)
    except (ValueError, ArithmeticError):
        raise Malformed(f"{literal[:40]} is not a value of type {type_name}") from None


def _bits(type_name: str, literal: str, release: int) -> int:
    form, digits = _FORMATS[type_name], _hex_digits(type_name)
    if literal.startswith("f0x"):
        if len(literal) != 3 + digits:
            raise ValueError
        return int(literal[3:], 16)
    if form.letter and literal.startswith("0x" + form.letter) and len(literal) <= 3 + digits:
        return _halves_swapped(type_name, int(literal[3:], 16))
    sign, unsigned = form.sign * (literal[0] == "-"), literal.lstrip("+-")
    if unsigned.startswith(("inf", "qnan", "nan", "snan")):
        payload = int(unsigned.partition("(")[2][:-1] or "0", 16) % form.quiet
        payload = payload or form.quiet // 2 * unsigned.startswith("snan")
        return sign | form.infinity | form.quiet * unsigned.startswith(("qnan", "nan")) | payload
    if "." not in literal:
        return _narrowed(type_name, int(literal, 16))
    if release < NEW_FORMS_SINCE and "x" not in literal:
        return _narrowed(type_name, int.from_bytes(struct.pack(">d", float(literal))))
    magnitude = _number(unsigned)
    if type_name == "ppc_fp128":
        magnitude = _TWO_DOUBLES.magnitude(_TWO_DOUBLES.nearest(magnitude))
    bits = form.nearest(magnitude)
    if type_name == "ppc_fp128" and (rest := magnitude - form.magnitude(bits)):
        bits += _WORD * (form.nearest(abs(rest)) + form.sign * ((rest < 0) != bool(sign)))
    return sign | bits


def _number(unsigned: str) -> Fraction:
    is_hex = "x" in unsigned
    digits, _, exponent = unsigned.lower().partition("p" if is_hex else "e")
    if len(unsigned) > _LONGEST or abs(int(exponent or 0)) > _MOST_EXPONENT:
        raise ValueError
    if not is_hex:
        return Fraction(Decimal(unsigned))
    whole, _, fraction = digits.partition(".")
    return int(whole + fraction, 16) * Fraction(2) ** (int(exponent) - 4 * len(fraction))


def _narrowed(type_name: str, double: int) -> int:
    """Raises ValueError unless the type holds that double exactly."""
    if double >= _WORD or _hex_digits(type_name) > 16:
        raise ValueError
    form = _FORMATS[type_name]
    bits = _converted(double, _DOUBLE, form)
    if _converted(bits, form, _DOUBLE) != double:
        raise ValueError
    return bits


def _converted(bits: int, source: _Format, target: _Format) -> int:
    if source is target:
        return bits
    sign = target.sign * bool(bits & source.sign)
    if source.is_finite(bits):
        return sign | target.nearest(source.magnitude(bits))
    fraction = bits % (2 * source.quiet) << target.fraction_bits >> source.fraction_bits
    return sign | target.infinity | fraction


def _spelt(type_name: str, bits: int, release: int) -> str:
    form, digits = _FORMATS[type_name], _hex_digits(type_name)
    if release < NEW_FORMS_SINCE:
        if form.letter:
            return f"0x{form.letter}{_halves_swapped(type_name, bits):0{digits}X}"
        double = _converted(bits, form, _DOUBLE)
        return _short("double", double, release) or f"0x{double:X}"
    if form.is_finite(bits):
        return _short(type_name, bits, release) or f"f0x{bits:0{digits}X}"
    sign, payload = "-" if bits & form.sign else "+", bits % form.quiet
    if not payload:
        return sign + ("qnan" if bits & form.quiet else "inf")
    return f"{sign}{'nan' if bits & form.quiet else 'snan'}(0x{payload:X})"


def _short(type_name: str, bits: int, release: int) -> str | None:
    """Six digits, if they read back as the same value."""
    form = _FORMATS[type_name]
    if not form.is_finite(bits):
        return None
    magnitude = form.magnitude(bits)
    if type_name == "ppc_fp128" and form.is_finite(second := bits // _WORD):
        magnitude += form.magnitude(second) * (-1 if (second ^ bits) & form.sign else 1)
    text = "-" * bool(bits & form.sign) + _six_digits(abs(magnitude))
    try:
        return text if _bits(type_name, text, release) == bits else None
    except ValueError:
        return None


def _six_digits(magnitude: Fraction) -> str:
    """LLVM cuts the exact digits down to about 20 bits before it rounds, so 0.7 is 6.999990e-01."""
    if not magnitude:
        return f"{0:.6e}"
    places = magnitude.denominator.bit_length() - 1
    digits = magnitude.numerator * 5**places
    cut = max(digits.bit_length() - 20, 0) * 59 // 196
    rounded = Context(prec=6, rounding=ROUND_HALF_UP).scaleb(digits // 10**cut, cut - places)
    mantissa, _, exponent = f"{rounded:.6e}".partition("e")
    return f"{mantissa}e{int(exponent):+03}"


def _hex_digits(type_name: str) -> int:
    return 32 if type_name == "ppc_fp128" else _FORMATS[type_name].sign.bit_length() // 4


def _halves_swapped(type_name: str, bits: int) -> int:
    """The old form of a type of 128 bits has the low half first."""
    return bits % _WORD * _WORD + bits // _WORD if _hex_digits(type_name) == 32 else bits
