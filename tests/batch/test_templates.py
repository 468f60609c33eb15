"""Job templates, read and run by the Open Job Description project's own packages."""

import shlex
import subprocess
import sys

import pytest
import yaml
from openjd.model import StepParameterSpaceIterator, create_job, decode_job_template, preprocess_job_parameters

from tests.support.farm import VH, environment
from tests.support.shots import read_rows, vh, write_shot

WEST, EAST = (-4, 0, 0, 2), (4, 0, 0, 2)
ODD = 'it\'s "a"; $(echo b) {{Param.Command}} {{{ é'


def tasks_of(path):
    """The names in each step."""
    template = decode_job_template(template=yaml.safe_load(path.read_text(encoding="utf-8")))
    values = preprocess_job_parameters(
        job_template=template,
        job_parameter_values={},
        job_template_dir=path.parent,
        current_working_dir=path.parent,
    )
    steps = create_job(job_template=template, job_parameter_values=values).steps
    return [[task["Job"].value for task in StepParameterSpaceIterator(space=step.parameterSpace)] for step in steps]


@pytest.mark.parametrize("name", ["job.yaml", "elsewhere/job.json"])
def test_a_template_is_valid_and_has_a_task_for_each_job(tmp_path, name):
    shots = [tmp_path / "1" / f"{ODD}.yaml", tmp_path / "2" / "no.yaml"]
    assert vh("batch", *shots, "-o", tmp_path / "out", "--seeds", "1-520", "--template", tmp_path / name) == 0
    first, second = tasks_of(tmp_path / name)
    assert first + second == [f"{shot.stem}-seed{seed}" for shot in shots for seed in range(1, 521)]
    assert not (tmp_path / "out").exists()


def test_names_stay_text_when_a_template_is_run(tmp_path):
    (folder := tmp_path / ODD).mkdir()
    shot = write_shot(folder, WEST, EAST, frames=[1, 2]).rename(folder / f"-{ODD}.yaml")
    template, out, command = tmp_path / "job.yaml", folder / ODD, tmp_path / "vh"
    command.write_text(f'#!/bin/sh\nexec {shlex.join(VH)} "$@"\n')
    command.chmod(0o755)
    group = "groups.0.name='{}'".format(ODD.replace("'", "''"))
    assert vh("batch", shot, "-o", out, "--vary", group, "--template", template) == 0
    run = [sys.executable, "-m", "openjd", "run", template, "--step", "Bake", "-p", f"Command={command}"]
    done = subprocess.run(run, env=environment(tmp_path), capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    (table,) = out.glob("*.csv")
    assert table.name.startswith(shot.stem) and {row["group"] for row in read_rows(table)} == {ODD}


def test_a_template_replaces_no_shot_and_holds_no_control_character(tmp_path, capfd):
    shot = write_shot(tmp_path, WEST, EAST)
    assert vh("batch", shot, "-o", tmp_path, "--template", shot) == 2
    assert "is an input" in capfd.readouterr().err
    assert vh("batch", tmp_path / "a\tb.yaml", "-o", tmp_path, "--template", tmp_path / "job.yaml") == 2
    assert "control character" in capfd.readouterr().err
