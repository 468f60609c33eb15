"""The step loop: sense, decide, propose, check, commit."""

import math

import numpy as np

from ..base.arrays import Ints
from ..base.progress import Progress, Steps
from ..crowd.avoidance.constraints import keep_out_of_walls, limit_body
from ..crowd.avoidance.headway import Headway
from ..crowd.avoidance.moving_obstacles import heed_objects, keep_out_of_objects
from ..crowd.avoidance.orca import Avoidance, new_duties
from ..crowd.avoidance.party_cohesion import keep_together
from ..crowd.crowd import Crowd
from ..crowd.navigation.door_waiting import wait_at_doors
from ..crowd.navigation.path_following import add_steering, follow_routes
from ..crowd.navigation.settling import move_along
from ..crowd.spawn.replaying import Replays
from ..crowd.state import ABSENT, PATIENCE
from ..shot.clock import STEP
from ..shot.model import Shot
from ..take.mapped_arrays import check_room, new_mapped_array, release_mapped_pages
from ..take.model import Incident, Paths, Take
from ..world.build import World
from .behaviour_runner import BehaviourRunner
from .pins import Pinned, Pins

_LOOK_AHEAD = 2.0  # seconds simulated past the last frame
_AGENT_STEPS_PER_SLICE = 20_000
_STAGE = "Simulating"


def step_count(shot: Shot) -> int:
    """With the pre-roll."""
    return shot.pre_roll_steps + math.ceil((shot.seconds + _LOOK_AHEAD) / STEP)


def simulate(shot: Shot, world: World, threads: int | None = None, pinned: Pinned | None = None) -> Steps[Take]:
    yield Progress(_STAGE, 0)
    steps = step_count(shot)
    check_room(shot, steps, shot.agent_count)
    loop = StepLoop(shot, world, steps, threads, pinned)
    crowd, count = loop.crowd, loop.crowd.count
    positions, headings = new_mapped_array((steps, count, 3), np.float32), new_mapped_array((steps, count), np.float32)
    states, present = new_mapped_array((steps, count), np.uint8), new_mapped_array((steps, count), np.bool_)
    at_once = min(max(_AGENT_STEPS_PER_SLICE // count, 1), 100)
    for first in range(0, steps, at_once):
        yield Progress(_STAGE, first / steps)
        with crowd.workers:
            for step in range(first, min(first + at_once, steps)):
                loop.decide()
                loop.propose()
                loop.check()
                positions[step], headings[step] = crowd.motion.position, crowd.motion.heading
                states[step], present[step] = crowd.planner.states(), crowd.present
                loop.replays.mark_moving(states[step])
                loop.commit()
        release_mapped_pages()
    yield Progress(_STAGE, 1)
    early, moods = shot.pre_roll_steps, crowd.postures.moods
    return Take(
        shot, world, crowd.groups, crowd.numbers, positions[early:], headings[early:], states[early:], present[early:],
        crowd.objects.moved(steps), crowd.planner.arrival_steps - early, loop.incidents(), crowd.tracer.trace(),
        pre_roll=Paths(positions[:early], headings[:early], present[:early]) if early else None,
        plays=crowd.playing.finish(), characters=crowd.playing.characters,
        gestures=crowd.gestures.finish(), moods=None if moods is None else moods[early:],
        utterances=crowd.speaking.utterances(), expressions=crowd.speaking.expressions(),
    )  # fmt: skip


class StepLoop:
    def __init__(self, shot: Shot, world: World, steps: int, threads: int | None, pinned: Pinned | None = None) -> None:
        self.crowd = crowd = Crowd(shot, world, steps, threads)
        self._minds, self.replays = BehaviourRunner(crowd), Replays(crowd, steps)
        self._pins = Pins(crowd, pinned) if pinned else None
        self._duties = new_duties(crowd.count if world.movers else 0)
        self._headway = Headway(crowd.count, crowd.workers)
        self._avoidance = Avoidance(crowd.count, crowd.workers, crowd.ways.views, crowd.table)
        self._in_parties = np.flatnonzero(np.bincount(crowd.leaders, minlength=crowd.count)[crowd.leaders] > 1)
        self._forbidden = np.isinf([(*shot.costs_for(group), 1.0) for group in shot.groups])
        self._labels = world.labels if shot.ground else np.empty(0, np.int8)  # of one kind, so as to compile once
        self._new: Ints = np.empty(0, np.int64)
        given = crowd.given_headings
        self._may_turn = np.isnan(given)
        crowd.motion.heading[:] = np.where(self._may_turn, crowd.drawn("heading", lambda _: (-math.pi, math.pi)), given)
        crowd.refresh()

    def decide(self) -> None:
        crowd, minds, orders = self.crowd, self._minds, self.crowd.orders
        if crowd.world.movers:
            crowd.objects.update()
            crowd.handling.update()
            crowd.planner.reopen(crowd.ways.update(*crowd.objects.standing()))
        self.replays.enter()
        locked = self._pins.enter() if self._pins else self._new[:0]
        self._new = np.union1d(locked, crowd.arrivals.admit()) if crowd.arrivals.pending.any() else locked
        crowd.senses.update()
        if len(self._new):
            minds.start(self._new)
        crowd.memory.save(minds.vetoable)
        crowd.begin()
        orders.speed[:] = crowd.usual_speed
        if len(minds.thinking):
            orders.clear(slice(None) if len(minds.thinking) == crowd.count else minds.thinking)
            minds.think()
            crowd.cruising.steer()
            crowd.postures.steer()
            if np.count_nonzero(crowd.was_absent):
                self._new = np.union1d(self._new, np.flatnonzero(crowd.was_absent & crowd.present))
        if self._pins:
            self._pins.hold_presence()
        crowd.planner.take_orders(minds.thinking, self._new)

    def propose(self) -> None:
        crowd = self.crowd
        floors, walls, split, count = crowd.world.floors, crowd.world.walls, crowd.workers.split, crowd.count
        traits, motion, journeys, orders = crowd.traits, crowd.motion, crowd.journeys, crowd.orders
        traits.speed[:] = orders.speed
        if self._minds.has_controllers:
            traits.speed[:] *= crowd.manner[:, 0]
            traits.space[:], traits.patience[:] = crowd.manner[:, 1], crowd.manner[:, 2]
        for access in crowd.ways.accesses:
            own, free, barred = (access.world.floors, access.world.walls), access.agents, access.agents[:0]
            if np.count_nonzero(journeys.barred):
                free, barred = free[~journeys.barred[free]], free[journeys.barred[free]]
            for regions, agents in ((access.now, free), (access.at_best, barred)):
                if len(agents):
                    common = *own, regions, traits, motion, journeys
                    split(follow_routes, len(agents), agents, crowd.step, *common)
            if access.gates.any():
                wait_at_doors(access.agents, *own, access.at_best, access.gates, traits, crowd.near, motion, journeys)
        self._headway.keep(traits, crowd.near, motion, journeys)
        if len(thinking := self._minds.thinking):
            steering = orders.route_gain, orders.pull, orders.fastest
            split(add_steering, len(thinking), thinking, crowd.step, floors, walls, *steering, traits, motion, journeys)
        if len(self._in_parties):
            keep_together(self._in_parties, crowd.leaders, walls, traits, motion, journeys)
        crowd.director.steer()
        if len(self._new):
            self._set_off(self._new)
        if crowd.world.movers:
            traffic, swept = crowd.objects.traffic(crowd.step), crowd.objects.swept(crowd.step)
            split(heed_objects, count, traffic, swept, crowd.table, traits, motion, journeys, self._duties)
        self.replays.show_intent()
        if self._pins:
            self._pins.make_way()
        self._avoidance.avoid(traits, motion, journeys, self._duties, crowd.near, crowd.proposed.velocity)
        crowd.director.restrain()
        if self._minds.has_controllers:
            motion = motion._replace(velocity=motion.velocity + crowd.withheld)
            crowd.withheld[:] = 0
        split(limit_body, count, traits, journeys, orders.facing, motion, crowd.proposed)

    def _set_off(self, agents: Ints) -> None:
        """Newcomers face their way. Those who appear during the shot are already walking."""
        crowd = self.crowd
        motion, journeys = crowd.motion, crowd.journeys
        routed = (journeys.length[agents] > 0) & (crowd.traits.goal[agents] >= 0)
        ahead = np.where(
            routed[:, None], journeys.waypoints[agents, 0] - motion.position[agents, :2], crowd.orders.pull[agents]
        )
        turning = ahead.any(axis=1) & (self._may_turn[agents] | (crowd.step > 0))
        motion.heading[agents[turning]] = np.arctan2(ahead[turning, 1], ahead[turning, 0])
        if crowd.step:
            motion.velocity[agents] = journeys.wanted[agents]
        crowd.refresh()

    def check(self) -> None:
        """The group's controllers, and then two that nothing can switch off: objects, and last of all walls."""
        crowd, minds = self.crowd, self._minds
        world, split, verdicts = crowd.world, crowd.workers.split, crowd.verdicts
        if minds.has_controllers:
            crowd.next_manner[:] = 1, 0, PATIENCE
        self._impose()
        crowd.handling.propose()
        minds.control()
        crowd.postures.hold()
        while crowd.orders.fences:
            agents, place, side = crowd.orders.fences.pop()
            agents = agents[crowd.inside(agents, place) == side]
            out = agents[crowd.sites.covers(place, crowd.proposed.position[agents]) != side]
            crowd.proposed.position[out], crowd.proposed.velocity[out] = crowd.motion.position[out], 0
        if minds.has_controllers:
            crowd.hold(np.flatnonzero(verdicts.vetoes | verdicts.stops))
            vetoed = verdicts.vetoes > 0
            crowd.manner[~vetoed] = crowd.next_manner[~vetoed].clip((0.05, 0, 0.1), (8, 2, 1000))
            if vetoed.any():
                crowd.memory.restore(vetoed)
                minds.take_back(vetoed)
        bodies = crowd.traits, crowd.motion, crowd.proposed
        if world.movers:
            split(keep_out_of_objects, crowd.count, crowd.objects.traffic(crowd.step), crowd.table, *bodies)
        for view in crowd.ways.views:
            split(keep_out_of_walls, crowd.count, *view, self._labels, self._forbidden, *bodies)
        crowd.director.enforce()
        self._impose(is_last=True)

    def _impose(self, is_last: bool = False) -> None:
        self.replays.propose()
        if self._pins:
            if is_last:
                self._pins.hold_strays()
            self._pins.propose()

    def commit(self) -> None:
        crowd = self.crowd
        crowd.playing.note()
        crowd.gestures.note()
        crowd.postures.note()
        crowd.speaking.note()
        crowd.tracer.commit(crowd.step - crowd.pre_roll_steps, crowd.verdicts.vetoes)
        crowd.motion, crowd.proposed = crowd.proposed, crowd.motion
        crowd.motion.velocity[(crowd.traits.presence == ABSENT).nonzero()] = 0
        crowd.step += 1
        crowd.refresh()
        crowd.planner.settle()
        if crowd.world.rests:
            move_along(crowd)
        for rule, agents, others in crowd.contacts.update():
            self._minds.callbacks[rule](agents, others)
        crowd.post.deliver(crowd.verdicts.vetoes > 0)
        crowd.verdicts.turn_over()

    def incidents(self) -> tuple[Incident, ...]:
        failures = self._minds.incidents()
        unmet = [Incident(*each) for each in self.crowd.director.finish()]
        found, early = (*failures, *unmet, *self.crowd.arrivals.incidents()), self.crowd.pre_roll_steps
        # One who gave up in the pre-roll is first seen to have on the first frame.
        return tuple(each._replace(step=max(each.step - early, 0)) for each in found)
