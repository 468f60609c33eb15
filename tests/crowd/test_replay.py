"""People and vehicles from trajectory files."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.shots import vh
from tests.stories import FRAME, HEADING, X, Y, alone, moment, refusal, simulate, write


def replayed(replay, frames="[0, 100]", fps=20):
    return f"fps: {fps}\nframes: {frames}\ngroups:\n  - {{name: tracked, replay: {replay}}}\n"


def line(frames, header="# framerate: 10\n# id frame x/m y/m\n", row="7 {} {:.2f} 2.00\n", scale=1):
    """One who walks along +X at 1 m/s."""
    return header + "".join(row.format(frame, scale * frame / 10) for frame in frames)


@pytest.mark.parametrize(
    ("name", "keys", "unit", "fps"),
    [
        ("040_c_56_h-.txt", "", 1, 25),
        ("traj_UNI_CORR_500_01.txt", "", 1, 25),
        ("uo-100-180-180.txt", "unit: cm, fps: 16", 0.01, 16),
    ],
)
def test_experiments_are_followed(data, tmp_path, name, keys, unit, fps):
    file = data / "trajectories" / name
    paths, rows = simulate(tmp_path, replayed(f"{{file: {file}, {keys}}}", "[0, 250]", fps)), np.loadtxt(file)
    assert len(paths) > 10
    for agent, person in enumerate(np.unique(rows[:, 0])):
        true = rows[(rows[:, 0] == person) & (rows[:, 1] <= 250)]
        if len(true) > 2:
            path = paths[agent]
            assert np.abs(path[[0, -1], FRAME] - true[[0, -1], 1]).max() <= 1
            _, ours, theirs = np.intersect1d(path[:, FRAME], true[:, 1], return_indices=True)
            assert np.abs(path[ours][:, [X, Y]] - true[theirs, 2:4] * unit).max() < 0.02


def test_our_own_trajectories_come_back(tmp_path):
    first = simulate(tmp_path, alone("[{turn: left}, {go_to: far, for: 3}, leave]", 6))[0]
    (tmp_path / "out.csv").rename(tmp_path / "in.csv")
    again = simulate(tmp_path, replayed("in.csv", "[0, 120]"))[0]
    assert again[:, : HEADING + 1] == pytest.approx(first[:, : HEADING + 1], abs=0.011)


@pytest.mark.parametrize(
    "text",
    [
        line(range(30), "\ufeffRun 3\r\nfps: 10\r\n\r\nID;Frame;X (cm);Y (cm)\r\n", "7;{};{:.0f},0;200,0\r\n", 100),
        line(reversed(range(30)), "# fps=10\ny,frame,x,id\n", '2,{},"{}",7.0\n'),
        "id\ttime\tx\ty\n7\t0\t0\t2\n7\t0.5\tNaN\t\n7\t2.9\t2.9\t2\n",
    ],
)
def test_other_spellings(tmp_path, text):
    (tmp_path / "in.txt").write_bytes(text.encode())
    path = simulate(tmp_path, replayed("in.txt"))[0]
    assert path[:, [X, Y]] == pytest.approx(np.column_stack([np.arange(59) / 20, np.full(59, 2)]), abs=0.002)


def test_gaps_offset_and_turn(tmp_path):
    (tmp_path / "in.txt").write_text(line([*range(5, 10), *range(14, 20), *range(40, 45)]))
    path = simulate(tmp_path, replayed("{file: in.txt, turn: 90, offset: [10, 0, 0]}"))[0]
    assert path[:, FRAME].tolist() == [*range(10, 39), *range(80, 89)]
    assert path[:, [X, Y, HEADING]] == pytest.approx(np.array([(8, f / 20, 90) for f in path[:, FRAME]]), abs=0.01)


def test_others_give_way(tmp_path):
    (tmp_path / "in.txt").write_text(line(range(100), row="7 {} {:.2f} 0\n"))
    text = alone("{go_to: far}") + "  - {name: tracked, replay: {file: in.txt, turn: 180, offset: [10, 0, 0]}}\n"
    paths = simulate(tmp_path, text)
    assert np.abs(paths[1][:, Y]).max() < 0.002
    assert np.hypot(*(paths[0][:190] - paths[1][:190])[:, [X, Y]].T).min() > 0.4


def test_each_id_is_a_vehicle(tmp_path):
    rows = [f"{car},{time},3,{8 * (time - passing)}" for car, passing in ((1, 2), (2, 7)) for time in range(10)]
    (tmp_path / "cars.csv").write_text("\n".join(["id,time,x,y", *rows]))
    more = "objects: {cars: {replay: cars.csv}}"
    assert moment(tmp_path, "[{near: cars, within: 2.2}, {after: 4}]", more=more) == pytest.approx(6.65, abs=0.06)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (line(range(3)) + "7 3 oops 2\n", "in.txt:6: x is 'oops'"),
        (line(range(3)) + "7 3\n", "in.txt:6: this row does not fit"),
        (line(range(3)) + "7 1 5 5\n", "in.txt:6: id 7 is somewhere else"),
        (line(range(3), ""), "does not say its frame rate"),
        (line(range(3), "# fps 10\n", scale=100), "Give its `unit`"),
        ("", "no samples"),
    ],
)
def test_mistakes(tmp_path, capsys, text, said):
    (tmp_path / "in.txt").write_text(text)
    assert said in refusal(tmp_path, capsys, replayed("in.txt"))


_CELLS = st.sampled_from(["1", "2", "0.5", "-3,5", "1e400", "nan", "", "x", "y", "id", "frame", "time", '"', "#", "٣"])
_ROWS = st.builds(str.join, st.sampled_from(",;\t "), st.lists(_CELLS, max_size=6))


@given(st.one_of(st.binary(), st.lists(_ROWS, max_size=8).map(lambda rows: "\n".join(rows).encode())))
def test_any_file_is_read_or_refused(tmp_path_factory, content):
    folder = tmp_path_factory.mktemp("any")
    (folder / "in.txt").write_bytes(content)
    assert vh("check", write(folder, replayed("{file: in.txt, fps: 1}"))) in (0, 2)
