"""Outputs of several files, which all take their places or none does."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..base.errors import InputError
from ..base.files import blamed_on, check_outputs, replacing, writing_together
from ..base.scratch import scratch_folder


@contextmanager
def publishing(output: Path, inputs: list[Path], written: list[Path]) -> Iterator[Path]:
    """Yield a stand-in for `output`. If the block ends well, all in its folder moves out, and is put in `written`."""
    if output.exists() and not (output.is_file() or output.is_dir()):
        raise InputError(f"{output}: an export cannot go to a pipe or a device. Give the name of a file to write.")
    check_outputs([output], inputs)
    folder = output.resolve().parent
    with scratch_folder(folder) as scratch:
        (new := scratch / "new").mkdir()
        with blamed_on(output):
            yield new / output.name
        # The file that names the others goes last.
        files = sorted((f for f in new.rglob("*") if f.is_file()), key=lambda f: (f.name.startswith(output.name), f))
        with writing_together():
            for file in files:
                target = output if file == new / output.name else folder / file.relative_to(new)
                check_outputs([target], inputs)
                with replacing(target) as waiting:
                    shutil.move(file, waiting)
    written += [output.parent / file.relative_to(new) for file in files]
