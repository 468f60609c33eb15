"""Turns to talk, in a baked file."""

import numpy as np

from tests.support.bakes import agents, bake, each_frame
from tests.support.stories import write

SHOT = """
fps: 12
frames: [1, 180]
places: {here: {at: [0, 0, 0], radius: 1}, there: {at: [8, 0, 0]}}
groups: [{name: two, count: 2, spawn: here, do: {talk: 20}}, {name: silent, count: 1, spawn: there}]
"""


def test_mouths_move_one_at_a_time(tmp_path):
    bake(write(tmp_path, SHOT))
    *talkers, silent = (next(obj for obj in rig.children if obj.type == "MESH").data.shape_keys for rig in agents())
    opened = np.array([[keys.key_blocks["aa"].value > 0.5 for keys in talkers] for _ in each_frame()])
    assert silent is None and opened.mean(axis=0).min() > 0.04 and opened.all(axis=1).mean() < 0.03
