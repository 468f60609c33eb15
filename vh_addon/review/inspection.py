"""What was found in a character or clip file, as lines of text."""

import math
from dataclasses import replace

import numpy as np

from ..animation.clips.cycle_fitting import make_cycle
from ..animation.clips.rest_pose import corrections_for, fit_recording
from ..animation.clips.retarget import retarget
from ..animation.clips.role_names import guess_role
from ..animation.clips.strides import find_strides
from ..animation.locomotion.creature import make_creature
from ..animation.locomotion.cycles import DUTY
from ..base.errors import InputError
from ..character.mapping import Fitted, NotHumanoid, fit_character
from ..character.rig import Bones, Recording, Skin
from ..character.skeleton import JOINTS
from ..shot.limits import LIMITS
from ..shot.model import Clip

_USUAL_LEG = 0.84  # metres; what a skeleton in unknown units is taken to have


def describe(name: str, bones: Bones, skin: Skin | None, recordings: list[Recording]) -> list[str]:
    """Return the lines that `vh inspect` prints for a character or, with no `skin`, for a clip."""
    if skin is None:  # a clip, whose rest pose may be no pose at all
        recording, fitted = fit_recording(recordings[0], name)
        return _describe_humanoid(name, recording.bones, skin, [recording], fitted)
    recordings = [each for each in recordings if each.bones is bones]  # not those of another armature in the file
    try:
        fitted = fit_character(bones, skin, {}, None, name)
    except NotHumanoid:
        return _describe_creature(name, bones, skin, recordings)
    return _describe_humanoid(name, bones, skin, recordings, fitted)


def _describe_humanoid(
    name: str, bones: Bones, skin: Skin | None, recordings: list[Recording], fitted: Fitted
) -> list[str]:
    warnings, body = list(fitted.warnings), fitted.rig.body
    if not LIMITS["height"][0] <= body.height <= LIMITS["height"][1]:
        unit = _USUAL_LEG / body.leg_length
        warnings.append(
            f"It is {body.height:.3g} units tall, so its unit is not the metre; {unit:.3g} m is assumed here."
        )
        sized = fit_character(bones, skin, corrections_for(bones, fitted.mapped), body.height * unit, name)
        fitted = replace(sized, rig=replace(sized.rig, neutral_rotations=fitted.rig.neutral_rotations))
    lines = [f"{name}: humanoid, {len(bones.names)} bones, height {fitted.rig.body.height:.2f} m", "", "Mapping"]
    lines += [f"  {joint:<23}{bones.names[bone] if bone >= 0 else '-'}" for joint, bone in zip(JOINTS, fitted.mapped)]
    return lines + _sections([(clip, _describe_clip(clip, fitted, skin is not None)) for clip in recordings], warnings)


def _describe_clip(recording: Recording, fitted: Fitted, own: bool) -> str:
    body = fitted.rig.body
    motion = retarget(recording, fitted, body, np.empty(0, int) if own else None)
    strides = find_strides(body, motion)
    cycle = make_cycle(body, motion, strides[0], walking=False) if strides else None
    skipped = len(recording.heads) - len(motion.poses.pelvis)
    lead_in = f", lead-in of {skipped} skipped" if skipped else ""
    if cycle is None:
        return f"no stride{lead_in}"
    stride = strides[0]
    travel = "travels" if np.hypot(*stride.travel) > 0.5 * cycle.speed else "in place"
    turns = "".join(f", turns {math.degrees(other.turning):+.0f}°/s" for other in strides if abs(other.turning) > 0.2)
    return (
        f"speed {cycle.speed:.2f} m/s, {travel}, loop of {stride.seconds:.2f} s from {stride.first:.2f} s, "
        f"feet down {cycle.timing[:, DUTY].mean():.0%}{turns}{lead_in}"
    )


def _describe_creature(name: str, bones: Bones, skin: Skin, recordings: list[Recording]) -> list[str]:
    def speed(recording: Recording) -> str:
        if guess_role(recording.name) == "idle":
            return "no stride"
        try:
            return f"speed {make_creature(bones, skin, [(Clip('walk'), recording)], None).loops[0].speed:.2f} m/s"
        except InputError:
            return "no stride"

    height = np.ptp(skin.points[:, 2])
    warnings = ["It is not humanoid, so it needs a walk or run clip of its own, and its feet are not locked."]
    if not LIMITS["height"][0] <= height <= LIMITS["height"][1]:
        warnings.append("Its size is unlikely. Give it a height; speeds scale with that.")
    heading = f"{name}: not humanoid, {len(bones.names)} bones, height {height:.2f} m"
    return [heading, *_sections([(recording, speed(recording)) for recording in recordings], warnings)]


def _sections(clips: list[tuple[Recording, str]], warnings: list[str]) -> list[str]:
    width = max((len(clip.name) for clip, _ in clips), default=0)
    rows = [
        f"{clip.name:<{width}}  {(len(clip.heads) - 1) / clip.rate:5.2f} s  {guess_role(clip.name) or '':<6}  {found}"
        for clip, found in clips
    ]
    sections = {"Clips": rows, "Doubts": warnings}
    return [line for title, own in sections.items() for line in ("", title, *(f"  {row}" for row in own or ["none"]))]
