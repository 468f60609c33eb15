"""People and vehicles from trajectory files."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.shots import read_rows, vh
from tests.support.stories import FRAME, HEADING, X, Y, alone, moment, refusal, simulate, write
from vh_addon.shotfile.trajectory_file import read_table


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
        'id,note,time,x,y\n7,"slow,\n# then ""fast""\n\n8,a,1,1,1",0,0,2\n7,5" heels,1,1,2\n7,"a\r\nb",2.9,2.9,2\n',
        '"Run 3\nof 4";;;\nid;"time\n(s)";"x\n(cm)";y\n7;0;0;200\n# a 6" step, "or so\n7;2,9;290;200\n',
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
        ('id,time,x,y,note\n7,0,0,2,"a\nb"\n7,1,oops,2,\n', "in.txt:4: x is 'oops'"),
    ],
)
def test_mistakes(tmp_path, capsys, text, said):
    (tmp_path / "in.txt").write_text(text)
    assert said in refusal(tmp_path, capsys, replayed("in.txt"))


@given(st.lists(st.text(' ab,;"\n\t#1', max_size=8), min_size=3, max_size=3), st.sampled_from(",;\t"))
def test_any_notes_that_a_spreadsheet_writes(tmp_path_factory, notes, separator):
    text, path = io.StringIO(), tmp_path_factory.mktemp("notes") / "in.csv"
    rows = [(7, note, time, time / 2, 2) for time, note in enumerate(notes)]
    csv.writer(text, delimiter=separator).writerows([("id", "note", "time", "x", "y"), *rows])
    path.write_bytes(text.getvalue().encode())
    assert read_table(path).bodies["7"].rows[:, :3].tolist() == [[0, 0, 2], [1, 0.5, 2], [2, 1, 2]]


def test_our_own_file_with_a_line_break_in_a_name(tmp_path):
    first = simulate(tmp_path, alone("{go_to: far}", 1))[0]
    rows = read_rows(tmp_path / "out.csv")
    with (tmp_path / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *((row | {"group": "the\nguests"}).values() for row in rows)])
    again = simulate(tmp_path, replayed("{file: in.csv, only: the guests}", "[0, 20]"))[0]
    assert again[:, [X, Y]] == pytest.approx(first[:, [X, Y]], abs=0.002)


SINCE_1970 = "id,time,x,y\n" + "".join(f"7,{1700000000.25 + time},{time},2\n" for time in range(4))


@pytest.mark.parametrize(
    ("text", "keys", "cause", "first"),
    [
        (line(range(780, 810)), "", "starts after the shot ends", "780"),
        (line(range(30)), "first: 500", "ends before the shot starts", "0"),
        (SINCE_1970, "", "starts after the shot ends", "1700000000.25"),
        (line(range(30)) + line(range(90, 99), "", "8 {} {} 2\n"), "only: 8", "starts after the shot ends", "90"),
        (line([*range(5), *range(200, 205)]), "first: 50", "has a gap", "0"),
    ],
)
def test_a_recording_that_misses_the_shot_says_where_to_start(tmp_path, capsys, text, keys, cause, first):
    (tmp_path / "in.txt").write_text(text)
    assert vh("simulate", write(tmp_path, replayed(f"{{file: in.txt, {keys}}}"))) == 2
    said = capsys.readouterr().err
    assert cause in said and f"`first: {first}`" in said
    only = keys if "only" in keys else ""
    (path,) = simulate(tmp_path, replayed(f"{{file: in.txt, first: {first}, {only}}}")).values()
    assert path[0, FRAME] == 0


@pytest.mark.parametrize(
    ("more", "group", "said"),
    [
        ("objects: {cars: {replay: in.txt}}", "", "no vehicle of 'cars' appears"),
        ("", "  - {name: tracked, replay: in.txt}", "`first: 780`"),
        ("", "  - {name: tracked, replay: {file: in.txt, first: 780}, start: 3}", "`start` is 3 s"),
        ("", "  - {name: late, count: 2, spawn: far, start: 48}", "`start` is 48 s and the shot lasts 1 s"),
    ],
)
def test_those_who_never_appear_beside_others_who_do(tmp_path, capsys, more, group, said):
    (tmp_path / "in.txt").write_text(line(range(780, 810)))
    assert vh("simulate", write(tmp_path, alone("wait", 1, more) + group), "--strict") == 3
    assert said in capsys.readouterr().err


def test_an_only_that_matches_nobody(tmp_path, capsys):
    (tmp_path / "in.txt").write_text(line(range(30)))
    assert "no id or group '8'" in refusal(tmp_path, capsys, replayed("{file: in.txt, only: 8}"))
    assert "names nobody" in refusal(tmp_path, capsys, replayed("{file: in.txt, only: []}"))


_CELLS = st.sampled_from(["1", "2", "0.5", "-3,5", "1e400", "nan", "", "x", "y", "id", "frame", "time", '"', "#", "٣"])
_ROWS = st.builds(str.join, st.sampled_from(",;\t "), st.lists(_CELLS, max_size=6))


@given(st.one_of(st.binary(), st.lists(_ROWS, max_size=8).map(lambda rows: "\n".join(rows).encode())))
def test_any_file_is_read_or_refused(tmp_path_factory, content):
    folder = tmp_path_factory.mktemp("any")
    (folder / "in.txt").write_bytes(content)
    assert vh("check", write(folder, replayed("{file: in.txt, fps: 1}"))) in (0, 2)
