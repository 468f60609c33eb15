"""How tall the characters are as modelled, which decides the ceilings that they pass under."""

from dataclasses import replace

from ...shot.model import Shot


def with_statures(shot: Shot) -> Shot:
    """Return the shot with the modelled height, in metres, of each character that nobody has given one."""
    cast = [(group, character) for group in shot.groups if group.count for character, _ in group.cast]
    unsized = [(group, each) for group, each in cast if not (group.height or each.height or each.is_mannequin)]
    if shot.fixed_headroom or not unsized:
        return shot

    from ...animation.cast.assets import height_of
    from .loader import load_and_discard

    groups = tuple(replace(group, cast=((character, 1.0),)) for group, character in unsized)
    variants = load_and_discard(replace(shot, groups=groups, notes=())).variants
    return replace(shot, statures=tuple((each, height_of(first.asset)) for each, (first, *_) in variants.items()))
