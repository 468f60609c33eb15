"""What outlasts a skill: sitting and lying until one gets up, keeping one's place, and mood."""

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.clock import STEP
from ...shot.model import Shot
from ...take.mapped_arrays import new_mapped_array
from ...take.records import POSTURE
from ..agent_state import AgentState
from ..memo import Memo
from .gestures import Gestures

_SETTLING = 0.55  # seconds after stopping in which the feet come together
_SETTING_OFF = 0.3  # seconds by which a first step comes before the body moves
_AT_REST, _TURNED = 0.1, 0.3  # m/s or rad/s, and radians
_FACED, _SWINGING = 0.05, 0.5  # radians, and rad/s
_SQUARING = 0.15  # rad/s


class Postures:
    def __init__(self, shot: Shot, state: AgentState, gestures: Gestures, steps: int) -> None:
        self._state = state
        self._gestures = gestures
        self._is_used = False
        self._seats: set[str] = set()
        self._steps = steps
        self.moods = new_mapped_array((steps, state.count), np.float16) if shot.calls_of("mood") else None

    def _column(self, name: str, fill: float = -np.inf) -> Floats:
        self._is_used = True
        return self._state.memory.column(f"posture {name}", fill)

    def halt(self, agents: Ints) -> Flags:
        """Stand on this step, whatever else is ordered. Returns who is upright and at rest on both feet."""
        state, halted, moved = self._state, self._column("halted"), self._column("moved")
        moving = (np.hypot(*state.velocity[agents].T) > _AT_REST) | (abs(state.motion.turning[agents]) > _AT_REST)
        moved[agents[moving | (halted[agents] < state.step - 1)]] = state.time
        halted[agents] = state.step
        return self.rise(agents) & (state.time - moved[agents] >= _SETTLING)

    def settle(self, agents: Ints, parts: tuple[str, ...], memo: Memo) -> Flags:
        """Wait for the parts, and halt while holding them. Returns who may now use them, and keeps those halted."""
        gestures, settled = self._gestures, memo["settled"]
        self.halt(agents[settled[agents] == 1])
        waiting = agents[np.isnan(settled[agents])]
        halting = waiting[gestures.perform(waiting, "halt", parts, memo) >= 0]
        settled[ready := halting[self.halt(halting)]] = 1
        for part in parts:
            for lease in gestures.lease(part):
                lease[ready] = -1
        return np.asarray(settled[agents] == 1)

    def pin(self, agents: Ints) -> None:
        """Keep them from even being jostled, on this step and for as long as a first step takes."""
        self._column("pinned until")[agents] = self._state.time + _SETTING_OFF

    def unpin(self, agents: Ints) -> None:
        """Let them move at once, with no first step."""
        if self._is_used:
            self._column("pinned until")[agents] = -np.inf

    def are_pinned(self, agents: Ints) -> Flags:
        """Whether each is kept from being jostled."""
        return self._column("pinned until")[agents] > self._state.time if self._is_used else agents < 0

    def have_turned(self, agents: Ints, facings: Floats | float) -> Flags:
        """Whether each faces its yaw, in radians or NaN for any, and is not swinging past. The down get more slack."""
        within = np.where(self.is_down(agents), _TURNED, _FACED) if self._is_used else _FACED
        askew = np.cos(facings - self._state.heading[agents]) < np.cos(within)
        return np.asarray(~askew & ((abs(self._state.motion.turning[agents]) < _SWINGING) | np.isnan(facings)))

    def square_up(self, agents: Ints, facings: Floats) -> None:
        """Turn the pinned a little towards `facings`, in radians, on this step, to make up `have_turned`'s slack."""
        off = np.nan_to_num((facings - self._state.heading[agents] + np.pi) % (2 * np.pi) - np.pi)
        self._column("squaring", 0.0)[agents] = off.clip(-_SQUARING * STEP, _SQUARING * STEP)

    def seat_kept(self, agents: Ints, lease: str) -> Floats:
        """Return the slot of a lease that each sits on, or -1."""
        return np.where(self.is_down(agents), self._column(lease, -1)[agents], -1)

    def go_down(self, agents: Ints, seconds: tuple[float, float]) -> None:
        """Keep the gesture that holds their posture until they rise. `seconds` are to go down, and to get up."""
        self._column("down")[agents] = self._gestures.lease(POSTURE)[1][agents]
        self._column("down at")[agents] = self._state.time + seconds[0]
        self._column("rising takes")[agents] = seconds[1]

    def is_down(self, agents: Ints) -> Flags:
        """Whether each sits or lies, and has not begun to get up."""
        return self._column("down")[agents] >= 0

    def rise(self, agents: Ints) -> Flags:
        """Get up, once fully down. Returns who is upright."""
        time, up_at = self._state.time + 1e-9, self._column("up at")
        rising = agents[self.is_down(agents) & (self._column("down at")[agents] <= time)]
        self._column("down")[rising], up_at[rising] = -1, time + self._column("rising takes")[rising]
        self._gestures.lease(POSTURE)[1][rising] = -1
        return ~self.is_down(agents) & (up_at[agents] <= time)

    def drop_new(self, agents: Ints) -> None:
        """Undo `go_down` for those whose gesture was refused."""
        self._column("down")[agents] = self._gestures.lease(POSTURE)[1][agents]

    def keep_seat(self, agents: Ints, lease: str, slots: Floats) -> None:
        """Hold these slots of a lease for them, until they are up again."""
        self._seats.add(lease)
        self._column(lease, -1)[agents] = slots

    def steer(self) -> None:
        """Still the halted, after the behaviours. One who is down and is told to move gets up first."""
        if not self._is_used:
            return
        state, orders = self._state, self._state.orders
        turning = np.cos(orders.facing - state.motion.heading) < np.cos(_TURNED)
        self.rise(np.flatnonzero((orders.goal >= 0) | orders.pull.any(axis=1) | turning))
        down = self._column("down")
        down[~state.present] = -1
        self._gestures.lease(POSTURE)[1][down >= 0] = down[down >= 0]
        low = (down >= 0) | (self._column("up at") > state.time)
        self.pin(np.flatnonzero(low))
        for lease in self._seats:
            slots = self._column(lease, -1)
            slots[~low] = -1
            state.memory.lease(lease)[1][slots >= 0] = slots[slots >= 0]
        still = (self._column("halted") == state.step) | (self._column("pinned until") > state.time)
        orders.goal[still], orders.facing[still] = -1, np.nan
        orders.pull[still] = orders.fastest[still] = orders.route_weight[still] = 0

    def hold(self) -> None:
        """Keep the pinned where they are, after the controllers."""
        if self._is_used:
            state, squaring = self._state, self._column("squaring", 0.0)
            state.hold(pinned := np.flatnonzero(self._column("pinned until") > state.time))
            state.proposed.heading[pinned] += squaring[pinned]
            squaring[:] = 0

    def feel(self, agents: Ints, moods: Floats) -> None:
        """Record their moods on this step, from -1 to 1, for the pose to show."""
        if self.moods is None:
            self.moods = new_mapped_array((self._steps, self._state.count), np.float16)
        self.moods[self._state.step, agents] = moods
