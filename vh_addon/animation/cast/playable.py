"""What the simulation must know of the characters' clips."""

from collections.abc import Iterator, Mapping, Sequence

from ...shot.model import Character, Clip
from ...shot.playable import BuildTravel, PlayableClip
from ..clips.in_place import InPlaceClip
from ..layers.creature_layer import CreatureClip
from .assets import height_of
from .casting import CharacterVariant


def playable_clips(variants: Mapping[Character, Sequence[CharacterVariant]]) -> Iterator[PlayableClip]:
    """Yield the length, the kind and the travel of each clip that `play` may ask of the characters."""
    for character, builds in variants.items():
        for clip, first in _clips_of(builds[0]).items():
            travel = []
            for build in builds if first.travel else ():
                # On the brink of travelling, one build's clip may do so and another's not.
                own = build if _clips_of(build)[clip].travel else builds[0]
                root, height = _clips_of(own)[clip].travel, height_of(build.asset)
                assert root
                travel.append(BuildTravel(build.heights or (height, height), root.scaled(1 / height_of(own.asset))))
            yield PlayableClip(character, clip, first.seconds, first.ends_down, first.whole_body, tuple(travel))


def _clips_of(variant: CharacterVariant) -> Mapping[Clip, InPlaceClip | CreatureClip]:
    return variant.in_place_clips or variant.creature_clips
