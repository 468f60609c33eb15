"""Seats are found on the real surface of furniture, however it was modelled."""

import json
from itertools import pairwise

import numpy as np
import pytest

from tests.support.plays import at
from tests.support.sets import block, floor, quad, turned, wall
from tests.support.shots import read_rows, vh
from tests.support.stories import write


def chair(half=0.23, back=0.9):
    """Its front edge is at y = -0.23."""
    return np.concatenate([block(-half, -0.23, half, 0.23, 0.45), block(-half, 0.19, half, 0.23, back, 0.45)])


def drum(radius, top):
    rim = [(radius * np.cos(turn), radius * np.sin(turn)) for turn in np.linspace(0, 2 * np.pi, 49)]
    return np.concatenate([wall(*rim, top=top), [[(0, 0, top), (*a, top), (*b, top)] for a, b in pairwise(rim)]])


def cushion():
    """Domed, with rounded corners, of many small faces."""
    up, around = np.meshgrid(np.linspace(-1.57, 1.57, 25), np.linspace(0, 2 * np.pi, 49))
    axes = np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)
    grid = np.stack([np.sign(each) * abs(each) ** 0.35 for each in axes], axis=-1) * (0.3, 0.23, 0.1) + (0, 0, 0.37)
    return np.concatenate(
        [quad(*grid[[i, i + 1, i + 1, i], [j, j, j + 1, j + 1]]) for i in range(48) for j in range(24)]
    )


BACK = block(-0.9, 0.19, 0.9, 0.23, 0.9, 0.6)
ONE, THREE = [(0, -0.49, -90)], [(x, -0.49, -90) for x in (-0.6, 0, 0.6)]
# Its triangles, and the (x, y, heading) of everyone who sits on it.
FURNITURE = {
    "plain": ([chair()], ONE),
    "low_back": ([chair(back=0.58)], ONE),
    "sheet_back": ([block(-0.23, -0.23, 0.23, 0.23, 0.45), wall((-0.23, 0.23), (0.23, 0.23), top=0.9)], ONE),
    "reclined": ([chair() + chair()[..., [2, 0, 1]] * (0, 0, -0.12) + chair()[..., [0, 2, 1]] * (0, 0.02, 0)], ONE),
    "padded": ([cushion(), block(-0.25, -0.15, 0.25, 0.2, 0.3), block(-0.3, 0.2, 0.3, 0.3, 0.9)], ONE),
    "bench": ([chair(0.9)], THREE),
    "slats": ([BACK, *(block(-0.9, y, 0.9, y + 0.06, 0.45, 0.42) for y in np.arange(-0.23, 0.2, 0.075))], THREE),
    "cross_slats": ([BACK, *(block(x, -0.23, x + 0.06, 0.2, 0.45, 0.42) for x in np.linspace(-0.93, 0.87, 19))], THREE),
    "shelter": ([chair(0.9, 2.3), block(-1, -0.6, 1, 0.6, 2.4, 2.3)], THREE),
    "middle_arm": (
        [chair(0.9), *(block(x - 0.025, -0.23, x + 0.025, 0.23, 0.68, 0.64) for x in (-0.875, 0, 0.875))],
        [(-0.44, -0.49, -90), (0.44, -0.49, -90)],
    ),
    "spaced": ([np.add(chair(), (x, 0, 0)) for x in (-0.92, 0, 0.92)], [(x, -0.49, -90) for x in (-0.92, 0, 0.92)]),
    "ganged": ([np.add(chair(), (x, 0, 0)) for x in (-0.52, 0, 0.52)], [(x, -0.49, -90) for x in (-0.52, 0, 0.52)]),
    "back_to_back": (
        [block(-0.4, -0.5, 0.4, 0.5, 0.45), block(-0.4, -0.04, 0.4, 0.04, 0.95)], [(0, -0.76, -90), (0, 0.76, 90)]
    ),
    "picnic": (
        [block(-0.5, -0.4, 0.5, 0.4, 0.75), block(-0.5, -0.8, 0.5, -0.55, 0.45), block(-0.5, 0.55, 0.5, 0.8, 0.45)],
        [(0, -1.06, -90), (0, 1.06, 90)],
    ),
    "corner_sofa": (
        [block(-1.2, -0.4, 1.2, 0.4, 0.42), block(-1.2, 0.2, 1.2, 0.4, 0.85), block(0.5, -1.3, 1.2, -0.4, 0.42)],
        [(-0.65, -0.66, -90), (-0.05, -0.66, -90), (0.85, -1.56, -90)],
    ),
}  # fmt: skip
TURN = 40  # degrees, applied to the mesh


def sit(folder, objects, counts):
    """Each of `counts` is a group that sits on the object of its name. Returns their last rows, and the problems."""
    lines = []
    for name, triangles in {"Ground": floor(-20, -20, 20, 20), **objects}.items():
        lines.append(f"o {name}")
        for corners in triangles:
            lines += [*(f"v {x} {z} {-y}" for x, y, z in corners), "f -3 -2 -1"]
    (folder / "set.obj").write_text("\n".join(lines))
    starts = {name: np.add(objects[name].mean(axis=(0, 1))[:2], (1.5, 2.2)) for name in counts}
    places = ", ".join(f"by_{name}: {at(*start.round(2), 1)}" for name, start in starts.items())
    groups = ", ".join(
        f"{{name: on_{name}, count: {count}, spawn: by_{name}, do: {{sit_down: {name}}}}}"
        for name, count in counts.items()
    )
    things = ", ".join(f"{name}: {name}" for name in counts)
    shot = write(
        folder, f"scene: set.obj\nframes: [1, 400]\nobjects: {{{things}}}\nplaces: {{{places}}}\ngroups: [{groups}]"
    )
    vh("simulate", shot, "--trajectories", folder / "out.csv", "--report", folder / "report.json")
    rows = [row for row in read_rows(folder / "out.csv") if row["frame"] == "400"]
    ends = {
        name: np.array(
            [[float(row[key]) for key in ("x", "y", "heading")] for row in rows if row["group"] == f"on_{name}"]
        )
        for name in counts
    }
    return ends, [each["message"] for each in json.loads((folder / "report.json").read_text())["problems"]]


def place_of(name):
    row, column = divmod(list(FURNITURE).index(name), 4)
    return np.array([8 * column - 12, 8 * row - 12, 0])


@pytest.fixture(scope="module")
def showroom(tmp_path_factory):
    objects = {name: turned(np.concatenate(parts), TURN) + place_of(name) for name, (parts, _) in FURNITURE.items()}
    return sit(tmp_path_factory.mktemp("seats"), objects, {name: len(each[1]) for name, each in FURNITURE.items()})


@pytest.mark.parametrize("name", FURNITURE)
def test_everyone_sits_square_on_a_seat(showroom, name):
    ends, problems = showroom
    points = turned(ends[name] * (1, 1, 0) - place_of(name), -TURN)[:, :2]
    for x, y, heading in FURNITURE[name][1]:
        off = np.linalg.norm(points - (x, y), axis=1)
        assert off.min() < 0.07
        assert ends[name][off.argmin(), 2] == pytest.approx(heading + TURN, abs=2)
    assert not [each for each in problems if f"'on_{name}'" in each]


def test_round_seats_are_sat_on_facing_outwards(tmp_path):
    middles = {"stool": -6, "ring": 6}
    objects = {"stool": drum(0.17, 0.5), "ring": np.concatenate([drum(1, 0.45), drum(0.5, 3)])}
    ends, problems = sit(
        tmp_path, {k: v + np.array([middles[k], 0, 0]) for k, v in objects.items()}, {"stool": 1, "ring": 5}
    )
    for name, radius in (("stool", 0.43), ("ring", 1.26)):
        out = ends[name][:, :2] @ (1, 1j) - middles[name]
        assert abs(out) == pytest.approx(radius, abs=0.05)
        assert np.degrees(np.angle(out / np.exp(1j * np.radians(ends[name][:, 2])))) == pytest.approx(0, abs=5)
    assert not problems


def test_where_one_cannot_sit_the_cause_is_named(tmp_path):
    desk = block(-0.6, -1.2, 0.6, -0.5, 0.75, 0.71)
    objects = {"chair": chair(), "Desk": desk, "pew": np.add(np.concatenate([chair(), desk]), (8, 0, 0))}
    objects["post"] = block(-8, 0, -7.9, 0.1, 0.5)
    _, (by_desk, joined, post) = sit(tmp_path, objects, {"chair": 1, "pew": 1, "post": 1})
    assert "no seat. 'chair' has 'Desk' in the way" in by_desk
    assert "no seat. 'pew' has no 0.6 m of clear floor in front" in joined
    assert "no seat. 'post' has no level part" in post


def test_nobody_sits_through_the_wall_behind_a_bench(tmp_path):
    objects = {"bench": block(-0.9, -0.2, 0.9, 0.2, 0.5), "Wall": wall((-2, 0.22), (2, 0.22))}
    ends, problems = sit(tmp_path, objects, {"bench": 1})
    assert ends["bench"][0, 1:] == pytest.approx((-0.46, -90), abs=0.1)
    assert not problems
