"""A hash of all that one agent's bake is made from, which tells whether it must be baked again."""

import hashlib
from functools import cache
from pathlib import Path

from ...base.hashing import content_hash
from ...base.version import __version__
from ...shot.model import Group
from ...take.fields import ByAgent, ByRecord, BySpan, ByStep, Declaration
from ...take.holds import holds_of
from ...take.model import Paths, Take, declared
from ..cast.casting import AgentCasting
from ..hands.grips import PropShapes

_POSING = ("animation", "character", "maths", "take", "world/geometry")  # the packages that shape motion


@cache
def posing_hash() -> str:
    """Hash the code and the fitted numbers that pose, as motion may change between two copies of one version."""
    root = Path(__file__).parents[2]
    code, numbers = (
        sorted((file for folder in _POSING for file in (root / folder).rglob(kind)), key=Path.as_posix)
        for kind in ("*.py", "*.npz")
    )
    contents = [*(file.read_bytes().replace(b"\r\n", b"\n") for file in code), *map(Path.read_bytes, numbers)]
    return content_hash(__version__, [hashlib.sha256(each).digest() for each in contents])


def agent_hash(take: Take, agent: int, casting: AgentCasting, character: str, unit: float, shapes: PropShapes) -> str:
    """Hash all that an agent's keys are made from. `character` hashes its model and clips; `unit` is metres a unit."""
    shot, group = take.shot, take.shot.groups[take.groups[agent]]
    paths = [each for each in (take.pre_roll, take) if each]  # they count only while the agent is present
    path = [(each.present[:, agent], each.positions[each.present[:, agent], agent]) for each in paths]
    headings = [each.headings[each.present[:, agent], agent] for each in paths]
    records = [getattr(take, name).get(agent) for name in _posed(ByRecord)]
    columns = [take.filled(name)[:, agent] for name in _posed(ByStep) if name not in Paths._fields]
    by_step = [column if column.any() else None for column in columns]
    held = [shapes[hold.mover] for hold in holds_of(take.gestures.get(agent, ()))]
    spans = [list(getattr(take, name).get(agent, ())) for name in _posed(BySpan)]
    by_agent = [take.filled(name)[agent] for name in _posed(ByAgent)]
    look = character, casting.variant.build, [each.clip.key for each in casting.clips], casting.style, *by_agent
    ground = take.world.digest, take.world.origin, take.world.limits, unit
    keying = shot.frame_range, shot.frame_rate, shot.output.tolerance
    return content_hash(
        posing_hash(), path, headings, *records, *by_step, held, spans, look, manner_of(group), ground, keying
    )


def manner_of(group: Group) -> tuple[object, ...]:
    """Return those of a group's settings that posing reads."""
    limited = any(call.entry == "joint_limits" for call in group.controllers)
    return group.show, limited, group.gait, group.age, group.attention, group.idles


def _posed(kind: type[Declaration]) -> list[str]:
    return [name for name, each in declared(kind).items() if each.posed]
