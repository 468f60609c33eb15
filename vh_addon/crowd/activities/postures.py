"""What outlasts a skill: sitting and lying until one gets up, keeping one's place, steps walked, and mood."""

from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.clock import STEP
from ...shot.operations import Who
from ...shot.places import Marks
from ...take.records import POSTURE
from .cadence import steps_a_second

if TYPE_CHECKING:
    from ...world.places.projection import FloorMarks
    from ..crowd import Crowd
    from ..memory import Memo

# Seconds to go down, and to get up.
SITTING, FALLING = (1.4, 1.3), (1.5, 2.6)
_SETTLING = 0.55  # seconds after stopping in which the feet come together
_SETTING_OFF = 0.3  # seconds by which a first step comes before the body moves
_AT_REST, _TURNED = 0.1, 0.3  # m/s or rad/s, and radians
_FACED, _SWINGING = 0.05, 0.5  # radians, and rad/s
_SQUARING = 0.15  # rad/s


class Postures:
    def __init__(self, crowd: "Crowd", steps: int) -> None:
        from ...take.mapped_arrays import new_mapped_array  # it brings numba, and `vh check` reads this module

        self._crowd, self._is_used = crowd, False
        self._seats: set[str] = set()
        self._laid_out: dict[tuple[type, str], FloorMarks] = {}
        self.why_no_seat: dict[str, str] = {}  # by the name of an object or a kind
        self.steps = np.zeros(crowd.count)
        self._counts = any(crowd.shot.calls_of(entry) for entry in ("steps", "walk", "run"))
        self.moods = new_mapped_array((steps, crowd.count), np.float16) if crowd.shot.calls_of("mood") else None

    def _column(self, name: str, fill: float = -np.inf) -> Floats:
        self._is_used = True
        return self._crowd.memory.column(f"posture {name}", fill)

    def halt(self, agents: Ints) -> Flags:
        """Stand on this step, whatever else is ordered. Returns who is upright and at rest on both feet."""
        crowd, halted, moved = self._crowd, self._column("halted"), self._column("moved")
        moving = (np.hypot(*crowd.velocity[agents].T) > _AT_REST) | (abs(crowd.motion.turning[agents]) > _AT_REST)
        moved[agents[moving | (halted[agents] < crowd.step - 1)]] = crowd.time
        halted[agents] = crowd.step
        return self.rise(agents) & (crowd.time - moved[agents] >= _SETTLING)

    def settle(self, agents: Ints, parts: tuple[str, ...], memo: "Memo") -> Flags:
        """Wait for the parts, and halt while holding them. Returns who may now use them, and keeps those halted."""
        gestures, settled = self._crowd.gestures, memo["settled"]
        self.halt(agents[settled[agents] == 1])
        waiting = agents[np.isnan(settled[agents])]
        halting = waiting[gestures.perform(waiting, "halt", parts, memo) >= 0]
        settled[ready := halting[self.halt(halting)]] = 1
        for part in parts:
            for lease in gestures.lease(part):
                lease[ready] = -1
        return np.asarray(settled[agents] == 1)

    def pin(self, agents: Ints) -> None:
        """Not even be jostled, on this step and for as long as a first step takes."""
        self._column("pinned until")[agents] = self._crowd.time + _SETTING_OFF

    def are_pinned(self, agents: Ints) -> Flags:
        return self._column("pinned until")[agents] > self._crowd.time if self._is_used else agents < 0

    def have_turned(self, agents: Ints, facings: Floats | float) -> Flags:
        """Who has come round to face so, and is not swinging past. One who is down does not get up for a little."""
        crowd = self._crowd
        within = np.where(self.is_down(agents), _TURNED, _FACED) if self._is_used else _FACED
        askew = np.cos(facings - crowd.heading[agents]) < np.cos(within)
        return np.asarray(~askew & ((abs(crowd.motion.turning[agents]) < _SWINGING) | np.isnan(facings)))

    def square_up(self, agents: Ints, facings: Floats) -> None:
        """Have those who are pinned make up, on this step, some of the little that `have_turned` lets pass."""
        off = np.nan_to_num((facings - self._crowd.heading[agents] + np.pi) % (2 * np.pi) - np.pi)
        self._column("squaring", 0.0)[agents] = off.clip(-_SQUARING * STEP, _SQUARING * STEP)

    def seats(self, among: Marks | Who, agent: int) -> "FloorMarks":
        """They are laid out once, for the first who comes to sit."""
        from .seats import seats_at, seats_on  # it needs numba

        if (key := (type(among), among.name)) not in self._laid_out:
            if isinstance(among, Who):
                self._laid_out[key], self.why_no_seat[among.name] = seats_on(self._crowd, among, agent)
            else:
                self._laid_out[key] = seats_at(self._crowd, among, agent)
        return self._laid_out[key]

    def seat_kept(self, agents: Ints, lease: str) -> Floats:
        """The slot that each sits on, or -1."""
        return np.where(self.is_down(agents), self._column(lease, -1)[agents], -1)

    def go_down(self, agents: Ints, seconds: tuple[float, float]) -> None:
        """Keep the gesture that holds their posture, until they rise."""
        self._column("down")[agents] = self._crowd.gestures.lease(POSTURE)[1][agents]
        self._column("down at")[agents] = self._crowd.time + seconds[0]
        self._column("rising takes")[agents] = seconds[1]

    def is_down(self, agents: Ints) -> Flags:
        return self._column("down")[agents] >= 0

    def rise(self, agents: Ints) -> Flags:
        """Get up, once fully down. Returns who is upright."""
        time, up_at = self._crowd.time + 1e-9, self._column("up at")
        rising = agents[self.is_down(agents) & (self._column("down at")[agents] <= time)]
        self._column("down")[rising], up_at[rising] = -1, time + self._column("rising takes")[rising]
        self._crowd.gestures.lease(POSTURE)[1][rising] = -1
        return ~self.is_down(agents) & (up_at[agents] <= time)

    def drop_new(self, agents: Ints) -> None:
        """Those whose gesture was refused are not down after all."""
        self._column("down")[agents] = self._crowd.gestures.lease(POSTURE)[1][agents]

    def keep_seat(self, agents: Ints, lease: str, slots: Floats) -> None:
        self._seats.add(lease)
        self._column(lease, -1)[agents] = slots

    def steer(self) -> None:
        """After the behaviours. One who is down and is told to move gets up first."""
        self._crowd.playing.keep_down()
        if not self._is_used:
            return
        crowd, orders = self._crowd, self._crowd.orders
        turning = np.cos(orders.facing - crowd.motion.heading) < np.cos(_TURNED)
        self.rise(np.flatnonzero((orders.goal >= 0) | orders.pull.any(axis=1) | turning))
        down = self._column("down")
        down[~crowd.present] = -1
        crowd.gestures.lease(POSTURE)[1][down >= 0] = down[down >= 0]
        low = (down >= 0) | (self._column("up at") > crowd.time)
        self.pin(np.flatnonzero(low))
        for lease in self._seats:
            slots = self._column(lease, -1)
            slots[~low] = -1
            crowd.lease(lease)[1][slots >= 0] = slots[slots >= 0]
        still = (self._column("halted") == crowd.step) | (self._column("pinned until") > crowd.time)
        orders.goal[still], orders.facing[still] = -1, np.nan
        orders.pull[still] = orders.fastest[still] = orders.route_gain[still] = 0

    def hold(self) -> None:
        """After the controllers."""
        if self._is_used:
            crowd, squaring = self._crowd, self._column("squaring", 0.0)
            crowd.hold(pinned := np.flatnonzero(self._column("pinned until") > crowd.time))
            crowd.proposed.heading[pinned] += squaring[pinned]
            squaring[:] = 0

    def feel(self, agents: Ints, moods: Floats) -> None:
        if self.moods is not None:
            self.moods[self._crowd.step, agents] = moods

    def note(self) -> None:
        if self._counts:
            self.steps += STEP * steps_a_second(np.hypot(*self._crowd.proposed.velocity.T))
