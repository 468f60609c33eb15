"""Install the Linux zip into an empty profile of the real Blender program, and make a shot in its window."""

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

STEPS = Path(__file__).resolve().with_name("steps_in_blender.py")
_LAST_LINE = "passed: all steps"
_SECONDS = 1800
# Blender carries on after a fault in a panel, a handler or a timer, so the console is the only sign of one.
_FAULT = re.compile(r"error|traceback|exception|segmentation fault|\w+Warning:|\b(rna|ui)_?\w+: ", re.IGNORECASE)


@contextmanager
def display() -> Iterator[dict[str, str]]:
    """What to add to the environment for a window to open."""
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        yield {}
        return
    if not shutil.which("Xvfb"):
        raise SystemExit("There is no display. Install Xvfb, or set DISPLAY.")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (server.stdout and (number := server.stdout.readline().strip())):
                raise SystemExit("Xvfb did not start; the cause is above.")
            yield {"DISPLAY": f":{number}"}
        finally:
            server.terminate()


def run(blender: str, archive: Path, folder: Path) -> list[str]:
    """Returns what went wrong."""
    profile, console = folder / "profile", folder / "console.log"
    if any(folder.iterdir()) and not console.exists():
        raise SystemExit(f"{folder} holds other files. Name a new folder, or one from an earlier run.")
    console.write_text("")
    shutil.rmtree(profile, ignore_errors=True)
    profile.mkdir()
    settings = {"BLENDER_USER_RESOURCES": str(profile), "VH_CACHE_DIR": str(folder / "cache"), "TMPDIR": str(folder)}
    command = [blender, "--python-exit-code", "1", "--python", str(STEPS), "--", str(archive), str(folder)]
    with display() as screen, console.open("ab") as output, console.open(errors="replace") as printed:
        environment = os.environ | settings | screen
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output, start_new_session=True)
        try:
            for _ in range(_SECONDS):
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                print(printed.read(), end="", flush=True)
                if process.returncode is not None:
                    break
            else:
                return [f"Blender had not ended after {_SECONDS} s."]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # along with a child that is compiling
            process.wait()
    lines = console.read_text(errors="replace").splitlines()
    faults = [line for line in lines if _FAULT.search(line.replace(str(folder), ""))]
    if _LAST_LINE not in lines:
        faults.append("The steps did not reach their end.")
    if process.returncode:
        faults.append(f"Blender ended with status {process.returncode}.")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, metavar="ZIP")
    parser.add_argument("--blender", default="blender", metavar="COMMAND", help="default: blender, from the PATH")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work here, and reuse the kernels of the last run")
    options = parser.parse_args()
    if not (blender := shutil.which(options.blender)):
        parser.error(f"found no program '{options.blender}'; name Blender with --blender")
    if not options.archive.is_file():
        parser.error(f"found no {options.archive}; scripts/build-extension builds it")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))  # so that Blender and Xvfb are ended too
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        if faults := run(blender, options.archive.resolve(), folder):
            raise SystemExit("\n  ".join([f"{options.archive} fails in Blender:", *faults]))
    print(f"{options.archive} works in Blender, with no error in the console.")


if __name__ == "__main__":
    main()
