"""Shots that build on an earlier take, on sets made of triangles."""

import numpy as np

from tests.support.plays import shot_of
from tests.support.sets import floor, soup_of, wall
from vh_addon.base.progress import finish
from vh_addon.pipeline.stages import make_take
from vh_addon.retakes.files.archive import Archive
from vh_addon.retakes.files.saving import take_bytes
from vh_addon.retakes.retaking import EarlierTakes

WALLS = wall((0, -15), (0, -2.5)), wall((0, 2.5), (0, 15))
SET = floor(), *WALLS
# Three streams that cross at a 5 m gap, and some who stand in it.
CROSSING = """
places:
  west: {at: [-8, 0, 0], radius: 3}
  east: {at: [8, 0, 0], radius: 3}
  north: {at: [-6, 9, 0], radius: 2}
  gap: {at: [-2, 0, 0], radius: 1.8}
groups:
  - {name: out, count: 20, spawn: west, goal: east, do: wave}
  - {name: back, count: 20, spawn: east, goal: west}
  - {name: late, count: 10, spawn: north, rate: 1.5, exit: east}
  - name: idle
    count: 3
    spawn: gap
    behaviour:
      states:
        calm: {do: {wait: 2}, transitions: [{to: glad, once: done}]}
        glad: {do: clap, transitions: [{to: calm, once: done}]}
"""


def take_of(text, seconds=14, seed=0, base=None, parts=SET, over=None):
    """`base` is the take that the shot names, and `over` that of the last bake."""
    earlier = EarlierTakes(*(take and Archive("base", take_bytes(take)) for take in (base, over)))
    return finish(make_take(shot_of(text, seconds, seed), soup_of(*parts), {}, earlier=earlier))


def members(take, *names):
    return np.flatnonzero([take.member(agent).group in names for agent in range(len(take.groups))])


def story(take, agent):
    """All that a bake is made from, in a form that can be compared."""
    there = take.present[:, agent]
    paths = [there.tobytes(), take.positions[there, agent].tobytes(), take.headings[there, agent].tobytes()]
    gestures = [each._replace(target=None) for each in take.gestures.get(agent, ())]
    states = [take.state_names(frame)[agent] for frame in take.shot.frame_range[::20]]
    fired = [(each.step, each.link.target) for each in take.trace.firings(agent)]
    return paths, gestures, states, fired, take.seed_of(agent)


def closest(take, agents):
    """The least distance between one of these and anyone else."""
    apart = np.linalg.norm(take.positions[:, agents, None] - take.positions[:, None], axis=3)
    apart[:, np.arange(len(agents)), agents] = np.inf
    return apart[take.present[:, agents, None] & take.present[:, None]].min()
