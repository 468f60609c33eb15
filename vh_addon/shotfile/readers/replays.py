"""The `replay` of a group or an object."""

import math

import numpy as np
from yaml import Node, ScalarNode

from ...base.errors import InputError, suggest
from ...base.names import fold
from ...shot.limits import LIMITS, UNITS
from ...shot.places import Box
from ...shot.replays import Replay, Trail
from ...shot.settings import keys_of
from ...yaml_io.fields import Fields
from ..trajectory_file import LARGEST_NUMBER, TrajectoryTable, read_table
from .settings import Readers, read_settings

MOST_VEHICLES = 500
FASTEST_PERSON, FASTEST_VEHICLE = 10.0, 70.0  # m/s; more than this, as a median, means a wrong unit
_SUFFIXES = (".csv", ".tsv", ".txt", ".dat")
REPLAY_KEYS = keys_of(Replay, "file", "unit", "fps", "columns", "only", "first", "offset", "turn")


def read_replay(fields: Fields, node: Node, fastest: float) -> Replay | None:
    only_file = isinstance(node, ScalarNode)
    given = {"file": node} if only_file else fields.record(node, "replay", REPLAY_KEYS, needs=("file",))
    own: Readers = {"first": lambda first: fields.number(first, "first", (-LARGEST_NUMBER, LARGEST_NUMBER))}
    values = read_settings(fields, Replay, given, ("fps", "first", "gap", "smooth", "turn"), own)
    unit = fields.lookup(given["unit"], "unit", UNITS) if "unit" in given else None
    columns = [fields.text(item, "a column") for item in fields.one_or_more(given.get("columns"))]
    path = fields.file(given["file"], "the trajectory file", _SUFFIXES) if "file" in given else None
    if path is None:
        return None
    try:
        table = read_table(path, columns)
    except InputError as error:
        fields.complain(node, str(error))
        return None
    fps = values.setdefault("fps", table.fps)
    yaw, offset = math.radians(values.get("turn", Replay.turn)), values.get("offset", Replay.offset)
    if fps is None and not table.is_ours:
        fields.complain(node, f"{path.name} does not say its frame rate. Write `replay: {{file: …, fps: 25}}`.")
        return None
    trails = []
    for name in _chosen(fields, given.get("only"), table):
        rows, scale = table.bodies[name].rows, unit or table.unit or 1.0
        level = (rows[:, 1] + 1j * rows[:, 2]) * scale * np.exp(1j * yaw)
        points = np.column_stack([level.real, level.imag, np.nan_to_num(rows[:, 3]) * scale]) + offset
        headings = np.unwrap(np.radians(rows[:, 4])) + yaw if np.isfinite(rows[:, 4]).all() else None
        trails.append(Trail(name, rows[:, 0], points, headings))
    if not trails:
        return None
    if (speed := _usual_speed(trails) * (fps or 24)) > fastest:
        remedy = "Give its `unit`, such as cm, or its `fps`."
        fields.complain(node, f"in {path.name} they move at {speed:,.0f} m/s. {remedy}")
    elif max(np.abs(trail.points).max() for trail in trails) > LIMITS["coordinate"][1]:
        fields.complain(node, f"{path.name} leads more than 1,000 km from the origin. Subtract its own origin from it.")
    values.setdefault("first", None if table.is_ours else 0.0)
    return Replay(path, tuple(trails), origin=fields.where(node), **values)


def _chosen(fields: Fields, node: Node | None, table: TrajectoryTable) -> list[str]:
    """Return the ids that `only` chooses, in numerical order."""
    names = sorted(table.bodies, key=lambda name: (len(name), name))
    if node is None:
        return names
    known = dict.fromkeys([*(body.group for body in table.bodies.values() if body.group), *names])
    folded, wanted = set(map(fold, known)), set()
    for item in fields.one_or_more(node):
        wanted.add(name := fold(fields.text(item, "an id or group")))
        if name not in folded:
            fields.complain(item, f"the file has no id or group '{name[:60]}'. {suggest(name, known)}")
    if not wanted:
        fields.complain(node, "`only` names nobody. List ids or groups of the file, or remove it.")
    return [name for name in names if wanted & {fold(name), fold(table.bodies[name].group)}]


def _usual_speed(trails: list[Trail]) -> float:
    """Return the median speed of those who move, in metres a frame."""
    speeds = np.concatenate([np.hypot(*np.diff(trail.points[:, :2].T)) / np.diff(trail.frames) for trail in trails])
    return float(np.median(speeds[speeds > 0])) if speeds.any() else 0.0


def bounds_place(replay: Replay) -> Box:
    points = np.concatenate([trail.points for trail in replay.trails])
    (left, near, low), (right, far, high) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return Box(replay.file.name, (left, near, low), (right, far, high), origin=replay.origin)
