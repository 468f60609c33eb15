"""Users' names in a CSV are text to a spreadsheet, and themselves to our reader."""

import unicodedata

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.support.shots import read_rows, vh, write_shot
from vh_addon.base.csv_escape import escape_cell, unescape_cell
from vh_addon.shotfile.trajectory_file import read_table


def is_formula(cell):
    return unicodedata.normalize("NFKC", cell).lstrip().startswith(tuple("=+-@")) or cell.startswith(("\t", "\r"))


@given(st.text("'=+-@＝ \t\r1a"))
def test_any_name_is_text_and_comes_back(name):
    assert not is_formula(escape_cell(name)) and unescape_cell(escape_cell(name)) == name


@pytest.mark.parametrize(
    "name", ["=1+1", "'=1+1", "'tis", "-5", "@SUM(A1)", '=HYPERLINK("a","b")', "a;b;c;d", "a|b|c|d", "x − y", "a\xa0b"]
)
def test_a_group_is_replayed_by_its_own_name(tmp_path, name):
    group = {"name": name, "behaviour": {"states": {"+x": {"do": {"wait": 9}}}}}
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    shot = write_shot(tmp_path, (1, 2, 0, 0), None, group=group, frames=[1, 9])
    assert vh("simulate", shot, "--trajectories", first) == 0
    assert not any(is_formula(row[column]) for row in read_rows(first) for column in ("group", "state"))
    assert read_rows(first)[-1]["state"] == "'+x"
    assert [body.group for body in read_table(first).bodies.values()] == [name]

    again = {"name": name, "replay": {"file": "first.csv", "only": [name]}}
    shot.write_text(yaml.safe_dump({"version": 1, "frames": [1, 9], "groups": [again]}))
    assert vh("simulate", shot, "--trajectories", second) == 0
    assert read_rows(second)[0]["group"] == read_rows(first)[0]["group"]
