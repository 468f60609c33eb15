"""The jobs of a batch, their names, and where each one's files go."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Literal, NamedTuple

from ..base.errors import InputError
from ..base.hashing import content_hash
from ..base.names import fold
from ..base.version import __version__
from ..shotfile.overrides import Override, read_values

MOST_JOBS = 100_000
_LONGEST_NAME = 150  # bytes
_UNSAFE = re.compile(r"[^\w.+-]+")


@dataclass(frozen=True)
class Job:
    name: str
    shot: Path
    seed: int | None
    overrides: tuple[Override, ...]
    folder: Path

    @property
    def outputs(self) -> list[Path]:
        """The bake, the trajectories and the report."""
        return [self.folder / f"{self.name}{suffix}" for suffix in (".blend", ".csv", ".json")]

    @property
    def record(self) -> Path:
        return self.folder / "records" / f"{self.name}.json"

    def log(self, shard: int | None = None) -> Path:
        return self.folder / "logs" / (f"{self.name}.log" if shard is None else f"{self.name}.pose{shard + 1}.log")

    def key_files(self, shards: int) -> tuple[Path, ...]:
        return tuple(self.record.with_suffix(f".pose{shard + 1}") for shard in range(shards) if shards > 1)


@dataclass(frozen=True)
class Task:
    """What one process does: a job's bake, or one shard of its posing."""

    job: Job
    threads: int = 1
    timeout: int | None = None  # seconds
    force: bool = False
    shards: int = 1
    shard: int | None = None
    release: str = __version__  # of the process that asked for it


class Outcome(NamedTuple):
    kind: Literal["baked", "up to date", "posed", "wrong", "failed", "lost"]  # only "lost" is worth another try
    message: str
    problems: int = 0
    notices: str = ""  # a line each

    @property
    def is_good(self) -> bool:
        return self.kind in ("baked", "up to date", "posed")


def plan(shots: Sequence[Path], seeds: Sequence[range], varied: Sequence[tuple[str, str]], folder: Path) -> list[Job]:
    """List a job for each shot, seed and choice of values. `varied` has commas between each key's values."""
    shots = list(dict.fromkeys(shot.absolute() for shot in shots))
    keys = [key for key, _ in varied]
    if twice := [key for key, count in Counter(map(fold, keys)).items() if count > 1]:
        raise InputError(f"--vary gives '{twice[0]}' twice. Give its values together, with commas between them.")
    if seeds and "seed" in map(fold, keys):
        raise InputError("--vary and --seeds both give the seed. Leave one out.")
    choices = [[(key, value) for value in dict.fromkeys(read_values(key, written))] for key, written in varied]
    if (count := len(shots) * (sum(map(len, seeds)) or 1) * math.prod(map(len, choices))) > MOST_JOBS:
        raise InputError(f"{count:,} jobs is past the limit of {MOST_JOBS:,}. Give fewer shots, seeds or values.")
    every_seed: list[int | None] = list(dict.fromkeys(seed for span in seeds for seed in span))
    cases = list(product(_shot_names(shots).items(), every_seed or [None], product(*choices)))
    labels, root = _labels(keys), shared_folder(shots)
    wanted = [_name(name, seed, overrides, labels) for (_, name), seed, overrides in cases]
    # Names must differ on a disk that ignores letter case too.
    counts, folder, jobs = Counter(map(fold, wanted)), folder.absolute(), []
    for name, ((shot, _), seed, overrides) in zip(wanted, cases):
        short = name.encode(errors="replace")[:_LONGEST_NAME].decode(errors="ignore")
        if counts[fold(name)] > 1 or short != name:
            within = shot.relative_to(root) if root else shot  # the same wherever a farm mounts the shots
            name = f"{short}-{content_hash(within.parts, seed, overrides)[:8]}"
        jobs.append(Job(name, shot, seed, overrides, folder))
    return jobs


def shared_folder(shots: Sequence[Path]) -> Path | None:
    """Find the deepest folder that holds all the shots, or None if they are on several drives."""
    others = [shot.parents for shot in shots]
    return next((folder for folder in others[0] if all(folder in each for each in others)), None)


def _shot_names(shots: Sequence[Path]) -> dict[Path, str]:
    """Name each shot by its file, with the folder in front where two files have one name."""
    counts = Counter(fold(shot.stem) for shot in shots)
    return {shot: shot.stem if counts[fold(shot.stem)] == 1 else f"{shot.parent.name}-{shot.stem}" for shot in shots}


def _labels(keys: Sequence[str]) -> dict[str, str]:
    """As few of each key's last names as tell it from the others."""
    for length in range(1, 4):
        labels = {key: ".".join(key.split(".")[-length:]) for key in keys}
        if len(set(labels.values())) == len(keys):
            break
    return labels


def _name(shot: str, seed: int | None, overrides: Sequence[Override], labels: dict[str, str]) -> str:
    def safe(text: str) -> str:
        return _UNSAFE.sub("_", text).strip("_.")

    parts = [shot] + [f"seed{seed}"] * (seed is not None)
    return "-".join(parts + [f"{safe(labels[key])}={safe(value)}" for key, value in overrides])
