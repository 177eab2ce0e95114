"""Module flags."""

from iroracle_fuzz.area import Area
from iroracle_fuzz.areas.flags.extended import extended
from iroracle_fuzz.areas.flags.generator import generate, relatives, splice
from iroracle_fuzz.areas.flags.observer import FlagObserver
from iroracle_fuzz.areas.flags.packing import pack
from iroracle_fuzz.areas.flags.scenario import case_of, library_differs
from iroracle_fuzz.areas.flags.shrinking import size, smaller

AREA = Area(
    name="flags",
    generate=generate,
    case=case_of,
    observer=FlagObserver,
    library_differs=library_differs,
    smaller=smaller,
    size=size,
    relatives=relatives,
    splice=splice,
    pack=pack,
    extended=extended,
    library_cases=6000,
    program_cases=824,
    shards_in_turn=8,
)
