"""The points of a traversal at which rules apply."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Generic, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Point(Generic[P, T]):
    """A question that a driver asks. Its rules take the arguments `P`, and answer `T` or None.

    Calling a point narrows it to some keys, such as a behaviour or the key of a flag. A rule on
    `merging(MAX, MIN)` applies when the driver asks at `merging(MAX)`, and one on `merging` applies
    whatever the key. In a declaration, a key may also be a function that accepts keys.
    """

    area: str
    """The package that holds its rules, such as `flags`."""
    stops: bool = False
    """The first complaint here hides any others."""
    keys: tuple[Hashable, ...] = ()
    narrows: Point[P, T] | None = None

    @lru_cache(maxsize=4096)  # noqa: B019 (points are never freed)
    def _narrowed(self, *keys: Hashable) -> Point[P, T]:
        return Point(self.area, self.stops, keys, self)

    if TYPE_CHECKING:

        def __call__(self, *keys: Hashable) -> Point[P, T]: ...

    else:
        __call__ = _narrowed

    def takes(self, keys: tuple[Hashable, ...]) -> bool:
        """Whether a declaration on this point applies where a driver asks with these keys."""
        return not self.keys or any(
            own(key) if callable(own) else own == key for own in self.keys for key in keys
        )
