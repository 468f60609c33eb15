"""One use of `arrive_on`, as an entry of the vocabulary hands it to `timing`."""

from typing import TYPE_CHECKING, NamedTuple

from ...base.arrays import Flags, Floats
from ...shot.places import Place

if TYPE_CHECKING:
    from ..memory import Memo


class Appointment(NamedTuple):
    place: Place
    frames: Floats  # for each of the agents that it is given with
    memo: "Memo"
    as_one: bool = False  # they are a formation, and are reported once

    def of(self, chosen: Flags) -> "Appointment":
        return self._replace(frames=self.frames[chosen])
