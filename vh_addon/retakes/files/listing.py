"""A line about each take."""

from typing import NamedTuple

from ...base.plurals import counted
from ...shot.model import Shot
from ...world.geometry.soup import Soup
from ..changes import FILES, changed_inputs, input_hashes, own_shot, shot_changes
from ..group_matching import with_old_seed_names
from .archive import Archive


class Summary(NamedTuple):
    agents: int
    frames: tuple[int, int]
    seed: int
    changes: list[str]  # since it was made

    def __str__(self) -> str:
        state = f"changed since: {', '.join(self.changes)}" if self.changes else "up to date"
        first, last = self.frames
        return f"{counted(self.agents, 'agent')}, frames {first} to {last}, seed {self.seed}; {state}"


def summarise(archive: Archive, shot: Shot, soup: Soup) -> Summary:
    """Describe a take, and what has changed under it in the shot and the set."""
    with archive.reading():
        header = archive.header
        agents, (first, last) = sum(int(group["count"]) for group in header["groups"]), header["frames"]
        changes = shot_changes(own_shot(archive, shot), with_old_seed_names(shot, archive))
        # A shot that has changed may read other files, which is no news.
        changes += [each for each in changed_inputs(archive, input_hashes(shot, soup)) if each != FILES or not changes]
        return Summary(agents, (int(first), int(last)), int(header["seed"]), changes)
