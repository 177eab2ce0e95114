"""Fields of a bitstream. Long runs of numbers are handled as one integer, not one by one."""

from functools import cache

from iroracle_builds.reading.errors import Damaged

_STRIDE = 1024
"""Numbers that are skipped or summed in one step."""
_SHORT = 32


@cache
def _lowest_bits(width: int) -> int:
    return sum(1 << (width * chunk) for chunk in range(_STRIDE))


class Cursor:
    """A position in `data`, which may not pass `end`. Both count bits."""

    __slots__ = ("at", "data", "end")

    def __init__(self, data: bytes, at: int, end: int) -> None:
        self.data, self.at, self.end = data, at, end

    def skip(self, bits: int) -> None:
        self.at += bits
        if self.at > self.end:
            raise Damaged("a record runs past the end of its block")

    def align(self) -> None:
        self.skip(-self.at % 32)

    def fixed(self, width: int) -> int:
        at = self.at
        self.at = after = at + width
        if after > self.end:
            raise Damaged("a record runs past the end of its block")
        window = int.from_bytes(self.data[at >> 3 : (after + 7) >> 3], "little")
        return window >> (at & 7) & ((1 << width) - 1)

    def variable(self, width: int) -> int:
        """A number in chunks, of which the highest bit says that another follows."""
        at, more = self.at, 1 << (width - 1)
        window = int.from_bytes(self.data[at >> 3 : (at >> 3) + 20], "little") >> (at & 7)
        value, shift, at = window & (more - 1), 0, at + width
        while window & more:
            window, shift, at = window >> width, shift + width - 1, at + width
            if shift > 64:
                raise Damaged("a number is longer than 64 bits")
            value |= (window & (more - 1)) << shift
        if at > self.end:
            raise Damaged("a record runs past the end of its block")
        self.at = at
        return value

    def variables(self, count: int) -> list[int]:
        """Numbers in chunks of six, as every operand of a record without an abbreviation is."""
        if count > _SHORT:
            return [self.variable(6) for _ in range(count)]
        at, numbers = self.at, []
        window = int.from_bytes(self.data[at >> 3 : (at >> 3) + 10 * count + 1], "little") >> (
            at & 7
        )
        for _ in range(count):
            value = shift = 0
            while window & 32 and shift < 60:
                value, shift, window = value | (window & 31) << shift, shift + 5, window >> 6
            if window & 32:
                raise Damaged("a number is longer than 64 bits")
            numbers.append(value | (window & 31) << shift)
            window, at = window >> 6, at + shift // 5 * 6 + 6
        self.skip(at - self.at)
        return numbers

    def skip_variables(self, width: int, count: int) -> None:
        # Each chunk that says "another follows" is one that did not end a number.
        lowest = _lowest_bits(width)
        while count:
            step = min(count, _STRIDE)
            count += (self.fixed(width * step) >> (width - 1) & lowest).bit_count() - step

    def sum_variables(self, count: int) -> int:
        """The sum of the next numbers in chunks of six, one bit position at a time."""
        start = self.at
        self.skip_variables(6, count)
        length, self.at = self.at - start, start
        if length > 6 * 13 * count:
            raise Damaged("a number is longer than 64 bits")
        chunks = self.fixed(length)
        lowest = ((1 << length) - 1) // 63
        continued = chunks >> 5 & lowest
        level, shift, total = lowest & ~(continued << 6), 0, 0
        while level:
            if shift > 64:
                raise Damaged("a number is longer than 64 bits")
            for bit in range(5):
                total += (chunks >> bit & level).bit_count() << (shift + bit)
            level, shift = (level & continued) << 6, shift + 5
        return total


class Offsets:
    """A list of lengths in chunks of six, read only as far as it is asked."""

    def __init__(self, cursor: Cursor, count: int) -> None:
        self.count = count
        self._cursor = cursor
        self._strides = [(cursor.at, 0)]
        self._known: dict[int, tuple[int, int]] = {}

    def span(self, index: int) -> tuple[int, int]:
        """The sum of the lengths before this one, and with it."""
        if not 0 <= index < self.count:
            raise Damaged("a reference points outside its table")
        cursor = self._cursor
        stride, rest = divmod(index, _STRIDE)
        while len(self._strides) <= stride:
            cursor.at, total = self._strides[-1]
            total += cursor.sum_variables(_STRIDE)
            self._strides.append((cursor.at, total))
        if index in self._known:
            cursor.at, total = self._known[index]
        else:
            cursor.at, total = self._strides[stride]
            total += cursor.sum_variables(rest)
        after = total + cursor.variable(6)
        # Flags lie side by side, so the next one is usually asked for too.
        self._known[index + 1] = cursor.at, after
        return total, after
