"""The step loop: sense, decide, propose, check, commit."""

import math

import numpy as np

from ..base.arrays import Ints
from ..base.progress import Progress, Steps
from ..behaviour.wait_analysis import Outlook
from ..crowd.agent_arrays import ABSENT
from ..crowd.avoidance.constraints import keep_out_of_walls, limit_body
from ..crowd.avoidance.moving_obstacles import heed_objects, keep_out_of_objects
from ..crowd.avoidance.orca import new_duties
from ..crowd.avoidance.party_cohesion import keep_together
from ..crowd.navigation.door_waiting import wait_at_doors
from ..crowd.navigation.path_following import add_steering, follow_routes
from ..crowd.spawn.late_starts import no_shows
from ..shot.clock import LOOK_AHEAD, STEP
from ..shot.model import Shot
from ..take.mapped_arrays import check_room, new_mapped_array, release_mapped_pages
from ..take.model import Incident, Paths, Take
from ..world.model import World
from .dead_ends import DeadEnds
from .pins import Pinned, Pins
from .systems import Systems

_AGENT_STEPS_PER_SLICE = 20_000
_STAGE = "Simulating"


def step_count(shot: Shot) -> int:
    """Return how many steps a shot is simulated for, with its pre-roll and 2 s past its last frame."""
    return shot.pre_roll_steps + math.ceil((shot.seconds + LOOK_AHEAD) / STEP)


def simulate(shot: Shot, world: World, threads: int | None = None, pinned: Pinned | None = None) -> Steps[Take]:
    """Simulate the whole shot, and return its Take. `pinned` holds the agents that are locked to an earlier one."""
    yield Progress(_STAGE, 0)
    steps = step_count(shot)
    check_room(shot, steps, shot.agent_count)
    loop = StepLoop(shot, world, steps, threads, pinned)
    state, count = loop.state, loop.state.count
    positions, headings = new_mapped_array((steps, count, 3), np.float32), new_mapped_array((steps, count), np.float32)
    states, present = new_mapped_array((steps, count), np.uint8), new_mapped_array((steps, count), np.bool_)
    at_once = loop.steps_per_slice
    for first in range(0, steps, at_once):
        yield Progress(_STAGE, first / steps)
        with loop.workers:
            for step in range(first, min(first + at_once, steps)):
                loop.decide()
                loop.propose()
                loop.check()
                positions[step], headings[step] = state.motion.position, state.motion.heading
                states[step], present[step] = loop.planner.states(), state.present
                loop.replays.mark_moving(states[step])
                loop.commit()
        release_mapped_pages()
    yield Progress(_STAGE, 1)
    early, moods = shot.pre_roll_steps, loop.postures.moods
    return Take(
        shot, world, state.groups, state.numbers, positions[early:], headings[early:], states[early:], present[early:],
        loop.objects.moved(steps), loop.planner.arrival_steps - early, loop.incidents(), loop.tracer.trace(),
        pre_roll=Paths(positions[:early], headings[:early], present[:early]) if early else None,
        plays=loop.clips.finish(), characters=loop.clips.characters, builds=loop.clips.whole_body.builds,
        gestures=loop.gestures.finish(), moods=None if moods is None else moods[early:],
        utterances=loop.speech.utterances(), expressions=loop.speech.expressions(), noises=loop.speech.noises(),
    )  # fmt: skip


class StepLoop(Systems):
    """The order in which the systems run. A step is `decide`, `propose`, `check` and `commit`."""

    def __init__(self, shot: Shot, world: World, steps: int, threads: int | None, pinned: Pinned | None = None) -> None:
        super().__init__(shot, world, steps, threads)
        state = self.state
        self.steps_per_slice = min(max(_AGENT_STEPS_PER_SLICE // state.count, 1), 100)
        self._pins = Pins(world, state, self.workers, pinned) if pinned else None
        self._duties = new_duties(state.count if world.movers else 0)
        self._in_parties = np.flatnonzero(np.bincount(state.leaders, minlength=state.count)[state.leaders] > 1)
        self._forbidden = np.isinf([(*shot.costs_for(group), 1.0) for group in shot.groups])
        self._labels = world.labels if shot.ground else np.empty(0, np.int8)  # of one kind, so as to compile once
        self._new: Ints = np.empty(0, np.int64)
        self._may_turn = np.isnan(given := self.starts.facings)
        state.motion.heading[:] = np.where(self._may_turn, state.drawn("heading", lambda _: (-math.pi, math.pi)), given)
        state.refresh()

    def decide(self) -> None:
        """Move doors and loads, let people in, sense, and have the behaviours give their orders."""
        state, runner, orders = self.state, self.runner, self.state.orders
        if self.world.movers:
            self.doors.update()
            self.handling.update()
            self.planner.reopen(self.nav.update(*self.objects.standing()))
        self.replays.enter()
        locked = self._pins.enter() if self._pins else self._new[:0]
        self._new = np.union1d(locked, self.emitter.admit()) if state.pending.any() else locked
        self.senses.update()
        if len(self._new):
            runner.start(self._new)
        state.memory.save(runner.vetoable)
        self.stuck.look()
        self.travel.begin()
        state.was_absent = ~state.present
        state.memory.expire_leases()
        self.control.begin()
        self.senses.begin()
        orders.speed[:] = orders.usual_speed
        if len(runner.thinking):
            orders.clear(slice(None) if len(runner.thinking) == state.count else runner.thinking)
            runner.think()
            self.cruising.steer()
            self.clips.steer()
            self.postures.steer()
            if np.count_nonzero(state.was_absent):
                self._new = np.union1d(self._new, np.flatnonzero(state.was_absent & state.present))
        if self._pins:
            self._pins.hold_presence()
        self.planner.take_orders(runner.thinking, self._new)

    def propose(self) -> None:
        """Turn the orders into a step that avoids others, and that a body can take."""
        state, split, count = self.state, self.workers.split, self.state.count
        floors, walls = self.world.floors, self.world.walls
        traits, motion, journeys, orders = state.traits, state.motion, state.journeys, state.orders
        traits.speed[:] = orders.speed
        if self.runner.has_controllers:
            traits.speed[:] *= state.adjustments[:, 0]
            traits.space[:], traits.patience[:] = state.adjustments[:, 1], state.adjustments[:, 2]
        for access in self.nav.accesses:
            own, free, barred = (access.world.floors, access.world.walls), access.agents, access.agents[:0]
            if np.count_nonzero(journeys.barred):
                free, barred = free[~journeys.barred[free]], free[journeys.barred[free]]
            for regions, agents in ((access.now, free), (access.at_best, barred)):
                if len(agents):
                    split(follow_routes, len(agents), agents, state.step, *own, regions, traits, motion, journeys)
            if access.gates.any():
                wait_at_doors(access.agents, *own, access.at_best, access.gates, traits, state.near, motion, journeys)
        self.headway.keep(traits, state.near, motion, journeys)
        if len(thinking := self.runner.thinking):
            steering = orders.route_weight, orders.pull, orders.fastest
            split(add_steering, len(thinking), thinking, state.step, floors, walls, *steering, traits, motion, journeys)
        if len(self._in_parties):
            keep_together(self._in_parties, state.leaders, walls, traits, motion, journeys)
        self.director.steer()
        if len(self._new):
            self._set_off(self._new)
        if self.world.movers:
            obstacles, swept = self.objects.obstacles(), self.objects.swept()
            split(heed_objects, count, obstacles, swept, self.table, traits, motion, journeys, self._duties)
        self.replays.show_intent()
        if travel := self.clips.whole_body.travel:
            travel.show_intent()
        if self._pins:
            self._pins.make_way()
        self.avoidance.avoid(traits, state.carried, motion, journeys, self._duties, state.near, state.proposed.velocity)
        self.director.restrain()
        if self.clips.whole_body.is_used:
            self.clips.whole_body.stand_firm(state.proposed.velocity)
        if travel:
            self.clips.call_off(travel.plan(self.nav.views, self._labels, self._forbidden, self.objects, self.table))
        if self.runner.has_controllers:
            motion = motion._replace(velocity=motion.velocity + state.withheld)
            state.withheld[:] = 0
        split(limit_body, count, traits, state.limits, journeys, orders.facing, motion, state.proposed)
        if travel:
            travel.propose()

    def _set_off(self, agents: Ints) -> None:
        """Turn newcomers to face their way. Those who appear during the shot are already walking."""
        state, motion, journeys = self.state, self.state.motion, self.state.journeys
        routed = (journeys.length[agents] > 0) & (state.traits.goal[agents] >= 0)
        to_waypoint = journeys.waypoints[agents, 0] - motion.position[agents, :2]
        ahead = np.where(routed[:, None], to_waypoint, state.orders.pull[agents])
        turning = ahead.any(axis=1) & (self._may_turn[agents] | (state.step > 0))
        motion.heading[agents[turning]] = np.arctan2(ahead[turning, 1], ahead[turning, 0])
        if state.step:
            motion.velocity[agents] = journeys.wanted[agents]
        state.refresh()

    def check(self) -> None:
        """Run each group's controllers, and then two that nothing can switch off: objects, and last of all walls."""
        state, runner, verdicts = self.state, self.runner, self.verdicts
        if runner.has_controllers:
            self.control.reset()
        self._impose()
        self.handling.propose()
        runner.control()
        self.postures.hold()
        while state.orders.fences:
            agents, place, side = state.orders.fences.pop()
            agents = agents[self.bodies.inside(agents, place) == side]
            out = agents[self.sites.covers(place, state.proposed.position[agents]) != side]
            state.proposed.position[out], state.proposed.velocity[out] = state.motion.position[out], 0
        if runner.has_controllers:
            state.hold(np.flatnonzero(verdicts.vetoes | verdicts.stops))
            self.control.commit(vetoed := verdicts.vetoes > 0)
            if vetoed.any():
                state.memory.restore(vetoed)
                runner.take_back(vetoed)
        bodies = state.traits, state.motion, state.proposed
        if self.world.movers:
            self.workers.split(keep_out_of_objects, state.count, self.objects.obstacles(), self.table, *bodies)
        for view in self.nav.views:
            self.workers.split(keep_out_of_walls, state.count, *view, self._labels, self._forbidden, *bodies)
        self.director.enforce()
        self._impose(is_last=True)

    def _impose(self, is_last: bool = False) -> None:
        self.replays.propose()
        if self._pins:
            if is_last:
                self._pins.hold_strays()
            self._pins.propose()

    def commit(self) -> None:
        """Record the proposed step and make it the current one. Arrivals claim spots, and events are delivered."""
        state = self.state
        self.clips.record_step()
        self.gestures.record_step()
        self.cadence.record_step()
        self.speech.record_step()
        self.tracer.commit(state.step - state.pre_roll_steps, self.verdicts.vetoes)
        state.motion, state.proposed = state.proposed, state.motion
        state.motion.velocity[(state.traits.presence == ABSENT).nonzero()] = 0
        state.step += 1
        state.refresh()
        self.planner.settle()
        if self.world.rests:
            self.planner.move_along()
        for touch in self.contacts.update():
            self.runner.call_back(*touch)
        self.events.deliver(vetoed := self.verdicts.vetoes > 0)
        self.variables.commit(vetoed)
        self.verdicts.turn_over()

    def incidents(self) -> tuple[Incident, ...]:
        """After the last step: return who gave up, who can never finish, who never came, and what was not met."""
        shot, world, state, runner = self.shot, self.world, self.state, self.runner
        outlook = Outlook(shot, world, state, self.bodies, self.stuck)
        outlooks = runner.foresee(outlook)
        dead_ends = DeadEnds(
            shot, world, state, self.sites, self.bodies, self.objects, self.stuck, self.nav, self.planner, outlook
        )
        found = [*runner.failures(), *dead_ends.unreachable(), *dead_ends.stalled(outlooks, runner.why_failed)]
        found = [*reversed({each.agent: each for each in reversed(found)}.values())]  # the first of each agent
        found += [Incident("absent", -1, 0, each) for each in no_shows(shot)]
        found += [*self.director.finish(), *self.emitter.incidents(), *self.clips.incidents()]
        # One who gave up in the pre-roll is first seen to have on the first frame.
        return tuple(each._replace(step=max(each.step - state.pre_roll_steps, 0)) for each in found)
