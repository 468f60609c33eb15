"""Builds the agents' state, the systems and the facade. Each system is given only those before it that it reads."""

import numpy as np

from ..behaviour.context import Context
from ..crowd.activities.cadence import Cadence
from ..crowd.activities.clip_playback import ClipPlayback
from ..crowd.activities.cruising import Cruising
from ..crowd.activities.doors import Doors
from ..crowd.activities.gestures import Gestures
from ..crowd.activities.handling import Handling
from ..crowd.activities.postures import Postures
from ..crowd.activities.seats import Seats
from ..crowd.activities.speaking import Speaking
from ..crowd.agent_arrays import at_rest
from ..crowd.agent_state import AgentState
from ..crowd.avoidance.contact_table import make_table
from ..crowd.avoidance.headway import Headway
from ..crowd.avoidance.orca import Avoidance
from ..crowd.control import StepControl
from ..crowd.crowd import Crowd, Strategy
from ..crowd.direction.director import Director
from ..crowd.events import EventQueue, Variables
from ..crowd.navigation.goal_seeking import GoalSeeking
from ..crowd.navigation.label_patches import LabelPatches
from ..crowd.navigation.nav_query import NavQuery
from ..crowd.navigation.planning import Planner
from ..crowd.navigation.reach_spots import Reach
from ..crowd.navigation.sites import Sites
from ..crowd.navigation.stuck_detection import StuckDetector
from ..crowd.perception.bodies import BodyQuery
from ..crowd.perception.contacts import Contacts
from ..crowd.perception.forecast import Forecast
from ..crowd.perception.objects import Objects, foreseen_poses
from ..crowd.perception.perception import Perception
from ..crowd.spawn.emitter import Emitter
from ..crowd.spawn.late_starts import refuse_an_empty_replay
from ..crowd.spawn.replaying import Replays
from ..crowd.spawn.spawning import find_starts
from ..crowd.tracer import Tracer
from ..crowd.verdicts import Verdicts
from ..jit.workers import Workers
from ..shot.model import Shot
from ..world.model import World
from .behaviour_runner import BehaviourRunner


class Systems:
    def __init__(self, shot: Shot, world: World, steps: int, threads: int | None) -> None:
        refuse_an_empty_replay(shot)
        self.shot = shot
        self.world = world
        self.workers = workers = Workers(threads)
        self.starts = find_starts(shot, world)
        motion = at_rest(self.starts.points, self.starts.cells)
        active = np.array([mover.thing.active for mover in world.movers], np.bool_)
        self.state = state = AgentState(shot, motion, foreseen_poses(shot, world, steps), active)
        self.table = table = make_table(shot, world.movers)
        self.sites = sites = Sites(shot, world)

        self.tracer = Tracer(state.memory)
        self.events = events = EventQueue(state.memory)
        self.variables = Variables(shot, state)
        self.control = StepControl(state)
        self.stuck = stuck = StuckDetector(shot, world, state)
        self.verdicts = verdicts = Verdicts(state, stuck)

        self.bodies = bodies = BodyQuery(shot, world, state, sites)
        self.objects = objects = Objects(shot, world, state, table)
        self.contacts = contacts = Contacts(shot, state, table, bodies, objects, events, workers)
        self.senses = Perception(shot, world, state, sites, bodies, objects, workers)

        self.nav = nav = NavQuery(shot, world, state, table, sites, stuck)
        self.planner = planner = Planner(shot, world, state, nav, workers)
        self.headway = Headway(state.count, workers)
        self.avoidance = Avoidance(state.count, workers, nav.views, table)

        self.doors = Doors(shot, world, state, bodies, objects, events, contacts)
        self.handling = Handling(shot, state, table, objects, nav, contacts)
        self.gestures = gestures = Gestures(state)
        self.postures = postures = Postures(shot, state, gestures, steps)
        self.clips = ClipPlayback(shot, world, state, postures)
        self.cruising = Cruising(state)
        self.cadence = Cadence(shot, state)
        self.speech = Speaking(state)

        # The director moves people out of sightlines, and casting above must have seen them where they spawned.
        self.director = director = Director(shot, world, state, sites, nav, planner, postures)
        self.travel = GoalSeeking(shot, state, sites, stuck, planner, verdicts, postures, director.timing)
        self.emitter = Emitter(shot, world, state, table, sites, bodies, objects, nav, planner, director)
        self.replays = Replays(shot, world, state, steps)

        strategies: dict[int, list[Strategy]] = {}  # they are entries, so they can be bound only to a finished crowd
        self.crowd = Crowd(
            shot=shot,
            world=world,
            state=state,
            bodies=bodies,
            variables=self.variables,
            verdicts=verdicts,
            control=self.control,
            emitter=self.emitter,
            routes=self.travel,
            timing=director.timing,
            cruising=self.cruising,
            floor=nav,
            places=sites,
            labels=LabelPatches(shot, world, state, nav),
            senses=self.senses,
            contacts=contacts,
            forecast=Forecast(world, state, sites, bodies, objects),
            events=events,
            objects=objects,
            doors=self.doors,
            hands=self.handling,
            reach=Reach(shot, world, state, table, objects, nav),
            gestures=gestures,
            postures=postures,
            seats=Seats(shot, world, state, sites, bodies, objects, nav),
            cadence=self.cadence,
            clips=self.clips,
            speech=self.speech,
            strategies=strategies,
        )
        self.runner = BehaviourRunner(shot, Context(self.crowd, state, self.tracer, verdicts), nav, self.senses)
        strategies |= self.runner.strategies()
