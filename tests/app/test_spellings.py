"""However a table of tracks is written, it gives the same samples or a refusal, and never other ones."""

import pytest

from vh_addon.base.errors import InputError
from vh_addon.shotfile.trajectory_file import read_table

SAME = {
    "names with spaces between commas": "Track ID,time (s),x (cm),y (cm)\nA,0.5,20,30\n",
    "and in another order": "y (cm),x (cm),time (s),Track ID\n30,20,0.5,A\n",
    "units between spaces": "# id time [s] x (cm) y (cm) z (cm)\nA 0.5 20 30 176\n",
    "cells with spaces between commas": "note,id,time,x_cm,y_cm\nin a red coat,A,0.5,20,30\n",
    "decimal commas": "id time x/cm y/cm\nA 0,5 20,0 30,0\n",
}


@pytest.mark.parametrize("form", SAME)
def test_a_header_is_heeded(form, tmp_path):
    (tmp_path / "t.csv").write_text(SAME[form])
    table = read_table(tmp_path / "t.csv")
    assert (table.fps, table.unit, table.bodies["A"].rows[0, :3].tolist()) == (1, 0.01, [0.5, 20, 30])


def test_unknown_names_in_another_order_are_not_guessed_at(tmp_path):
    (path := tmp_path / "t.csv").write_text("frame,id,east,north\n5,1,2,3\n")
    with pytest.raises(InputError, match=r"no column is named x.*`columns"):
        read_table(path)
    assert read_table(path, ["frame", "id", "x", "y"]).bodies["1"].rows[0, :3].tolist() == [5, 2, 3]
    path.write_text("id,frame,east,north\n1,5,2,3\n")
    assert read_table(path).bodies["1"].rows[0, :3].tolist() == [5, 2, 3]
