"""Writes bitcode that no release at hand can: from before LLVM 5, or with unknown records."""


class Block:
    """Each item is a Block, or a record: a tuple of its code and operands."""

    def __init__(self, id, *items):
        self.id, self.items = id, items


def _fixed(value, width):
    return f"{value:0{width}b}"[::-1]


def _variable(value, width):
    more = 1 << (width - 1)
    if value < more:
        return _fixed(value, width)
    return _fixed(value % more | more, width) + _variable(value // more, width)


def _aligned(bits):
    return bits + "0" * (-len(bits) % 32)


def _items(items):
    bits = ""
    for item in items:
        if isinstance(item, Block):
            body = _aligned(_items(item.items) + _fixed(0, 2))
            bits = _aligned(bits + _fixed(1, 2) + _variable(item.id, 8) + _variable(2, 4))
            bits += _fixed(len(body) // 32, 32) + body
        else:
            code, *operands = item
            bits += _fixed(3, 2) + "".join(
                _variable(n, 6) for n in (code, len(operands), *operands)
            )
    return bits


def file(*blocks):
    bits = _items(blocks)
    return b"BC\xc0\xde" + int(bits[::-1], 2).to_bytes(len(bits) // 8, "little")
