"""The questions that `law` asks."""

from collections.abc import Sequence

from iroracle.attachments.merging.model import Claim, Claims, Grounds
from iroracle.point import Point
from iroracle.rule import Complaint
from iroracle_grammar.values import Node

following: Point[[Node, Sequence[Claims]], bool] = Point("attachments")
"""By kind: whether the claim follows if all the others hold. A kind with no rule is not judged."""
at_byte: Point[[Claims, int], Claims] = Point("attachments")
"""What the attachments of a copy claim of the byte at this offset."""
aborting: Point[[str, str, str], None] = Point("attachments")
"""Given the passes, the text of the module, and what opt said as it died."""
surviving: Point[[Claim, Grounds], Complaint] = Point("attachments")
"""By relation: whether the survivor claims more than it may."""
