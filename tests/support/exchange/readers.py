"""Other people's readers, each in a process of its own. `scripts/install-readers` fetches them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.paths import ROOT

HERE = Path(__file__).parent
FOLDER = Path(os.environ.get("VH_READERS", ROOT / ".readers")).resolve()
_VALIDATE = """
const fs = require("fs"), path = require("path"), file = process.argv[1];
const beside = async (uri) => new Uint8Array(fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri))));
require("gltf-validator")
  .validateBytes(new Uint8Array(fs.readFileSync(file)), { externalResourceFunction: beside })
  .then((report) => console.log(JSON.stringify(report)));
"""


def _run(package, command):
    if not (command[0] and (FOLDER / package).is_dir()):
        pytest.skip(f"needs {package} in {FOLDER}: run scripts/install-readers")
    paths = {"PYTHONPATH": str(FOLDER), "NODE_PATH": str(FOLDER / "node_modules")}
    done = subprocess.run(command, env=os.environ | paths, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def khronos_report(path):
    node = shutil.which("node") or shutil.which("node", path=FOLDER / "node" / "bin")
    return _run("node_modules/gltf-validator", [node, "-e", _VALIDATE, path])


def read_usd(path):
    return _run("pxr", [sys.executable, HERE / "usd_reader.py", path])


def read_x3d(path, frames):
    return _run("x3d", [sys.executable, HERE / "x3d_reader.py", path, str(frames)])
