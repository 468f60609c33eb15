"""Hands that touch, take, carry and leave things, laid over a humanoid's poses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...character.fingers import Hand
from ...character.rig import Channels
from ...character.skeleton import CHEST, HEAD, NECK, SHOULDER, SIDES, WRIST, Body, Poses, joint_positions
from ...maths.filters import sample, smooth, smoothstep
from ...maths.rotations import Z, compose, continuous, from_axis_angle, from_euler, inverse, nlerp, rotate, yaw_of
from ...shot.clock import STEP
from ...take.holds import CLOSING, HAND_SKILLS, HANDSHAKE, PICK_UP, PUT_DOWN, TURN_KNOB, holds_of, sides_of
from ...take.records import Gesture
from ...world.geometry.door_geometry import KNOB_RADIUS
from ..limbs import UP, arm_length
from ..locomotion.foot_placement import YAW
from .arm_ik import WristTarget, move_arm, reach
from .grasp import curled
from .grips import Grip, PropShapes, hand_rotation, knob_grip, prop_grips

_STAND_OFF = 0.05  # metres from which an open palm comes in
_SHAKE_HEIGHT = 0.03


class _Fingers(NamedTuple):
    side: int
    rows: slice
    rotations: Floats  # (rows, bones, 4)
    weight: Floats


class Miss(NamedTuple):
    """Where a hand that should be on its target is furthest from it."""

    side: int
    seconds: float  # into the shot
    metres: float


class HandLayer:
    """One agent's hands. `carry` goes under its other skills, so that it can wave what it holds, and `touch` over."""

    def __init__(
        self, body: Body, hands: Sequence[Hand], scale: float, gestures: Sequence[Gesture],
        shapes: PropShapes, path: Floats, times: Floats, fps: float,
    ) -> None:  # fmt: skip
        """`path` holds the root trajectory's row for each of `times`."""
        self._body, self._hands, self._scale = body.scaled(scale), hands, scale
        self._path, self._times, self._fps = path, times, fps
        self._gestures, self._holds = [each for each in gestures if each.skill in HAND_SKILLS], holds_of(gestures)
        self._fingers: list[_Fingers] = []
        self._shapes, self.misses = shapes, list[Miss]()
        self._grips: dict[tuple[float, tuple[str, ...]], dict[int, Grip]] = {}
        latest: dict[float, dict[int, Grip]] = {}
        for gesture in (each for each in self._gestures if each.skill in (PICK_UP, PUT_DOWN)):
            if gesture.skill == PICK_UP:
                assert gesture.target is not None
                row, numbers = path[min(np.searchsorted(times, gesture.end), len(times) - 1)], gesture.numbers
                rise = (gesture.target[0, 2] + numbers["grip"] - row[2]) / self._body.height
                latest[numbers["mover"]] = prop_grips(
                    [hands[side] for side in sides_of(gesture)], scale, shapes[int(numbers["mover"])], numbers["grip"],
                    row[YAW] - numbers["turn"], rise,
                )  # fmt: skip
            self._grips[gesture.start, gesture.parts] = latest[gesture.numbers["mover"]]

    def _rows(self, start: float, end: float) -> slice:
        return slice(*np.searchsorted(self._times, (start - 1e-6, end - 1e-6)))

    def carry(self, poses: Poses) -> Poses:
        """Return the poses, in the world's axes, with the arms holding what the agent has picked up."""
        body, rotations = self._body, poses.rotations.copy()
        for hold in self._holds:
            rows, grips = self._rows(hold.start - CLOSING, hold.end + CLOSING), self._grips_of(hold.taking)
            if not len(times := self._times[rows]):
                continue
            part = Poses(poses.pelvis[rows], rotations[rows])
            weight = smoothstep((times - hold.start) / CLOSING + 1) * smoothstep((hold.end - times) / CLOSING + 1)
            facing = from_axis_angle(Z, smooth(np.unwrap(yaw_of(part.rotations[:, CHEST])), 0.2 * self._fps))
            shoulders = joint_positions(body.joints, part)[:, SHOULDER]
            for side, grip in grips.items():
                length = arm_length(body, side)
                if len(grips) == 2:
                    square = from_axis_angle(Z, -grip.yaw)
                    points = rotate(square, self._shapes[hold.mover].triangles.reshape(-1, 3))
                    middle = (0, -0.36 * length - points[:, 1].max(), -0.72 * length - hold.taking.numbers["grip"])
                    wrist = shoulders.mean(axis=1) + rotate(facing, middle + rotate(square, grip.wrist))
                    rotation = compose(square, grip.rotation)
                else:
                    out, ahead, down = (0.08, 0.48, 0.66) if grip.upright else (0.17, 0.3, 0.89)
                    wrist = shoulders[:, side] + rotate(facing, length * np.array([SIDES[side] * out, -ahead, -down]))
                    upright = compose(from_axis_angle(Z, -grip.yaw), grip.rotation)
                    rotation = upright if grip.upright else hand_rotation(side, 0.95, 0.1)
                part = move_arm(body, part, WristTarget(side, wrist, compose(facing, rotation), weight))
            rotations[rows] = part.rotations
        return Poses(poses.pelvis, rotations)

    def _grips_of(self, gesture: Gesture) -> dict[int, Grip]:
        return self._grips[gesture.start, gesture.parts]

    def touch(self, poses: Poses) -> Poses:
        """Return the poses, from the world's origin, with the hands reaching for their targets. Add to `misses`."""
        poses = Poses(poses.pelvis.copy(), poses.rotations.copy())
        for gesture in self._gestures:
            out = gesture.numbers["out"]
            rows = self._rows(gesture.start, gesture.end + out)
            if not len(times := self._times[rows]):
                continue
            assert gesture.target is not None
            since, part = times - gesture.start, Poses(poses.pelvis[rows], poses.rotations[rows])
            weight = smoothstep(since / out) * smoothstep(1 - (times - gesture.end) / out)
            points = sample(np.concatenate([gesture.target, gesture.target[-1:]]), since / STEP)
            goals = [
                self._let_go(self._goal(gesture, side, rows, points, part, weight), gesture, rows)
                for side in sides_of(gesture)
            ]
            part = reach(self._body, part, goals, self._fps)
            self.misses += self._missed(part, goals, times)
            if gesture.skill != HANDSHAKE:
                self._glance(part, points, weight)
            poses.pelvis[rows], poses.rotations[rows] = part
        return poses

    def _missed(self, poses: Poses, goals: Sequence[WristTarget], times: Floats) -> list[Miss]:
        wrists, misses = joint_positions(self._body.joints, poses)[:, WRIST], []
        for side, wrist, _, weight in goals:
            gaps = np.linalg.norm(wrists[:, side] - wrist, axis=1) * (weight > 0.999)
            misses.append(Miss(side, float(times[gaps.argmax()]), float(gaps.max())))
        return misses

    def _goal(
        self, gesture: Gesture, side: int, rows: slice, points: Floats, poses: Poses, weight: Floats
    ) -> WristTarget:
        hand, numbers, scale = self._hands[side], gesture.numbers, self._scale
        since: Floats = self._times[rows] - gesture.start
        lasts = gesture.end - gesture.start
        there: Floats = since - numbers["out"]
        loose = curled(hand, 0.0, 0.0)
        shut = smoothstep(there / CLOSING + 0.15) * smoothstep((lasts - since) / CLOSING)
        near = smoothstep(there / 0.4 + 0.9) * smoothstep((lasts - since) / 0.4 + 0.8)
        away = points - joint_positions(self._body.joints, poses)[:, SHOULDER[side]]
        toward = from_axis_angle(Z, smooth(np.unwrap(np.arctan2(away[:, 0], -away[:, 1])), 0.3 * self._fps))
        if gesture.skill in (PICK_UP, PUT_DOWN):
            grip, spin = self._grips_of(gesture)[side], from_axis_angle(Z, numbers["turn"])
            rotation, wrist, closed = compose(spin, grip.rotation), points + rotate(spin, grip.wrist), grip.fingers
            if gesture.skill == PUT_DOWN:
                shut, near = smoothstep(1.0 - there / CLOSING), smoothstep(1.4 - there / 0.4)
            elif any(hold.taking is gesture for hold in self._holds):
                shut, near = smoothstep(there / CLOSING), smoothstep(there / 0.4 + 0.9)
        elif gesture.skill == TURN_KNOB:
            grip, loose = knob_grip(hand, scale, KNOB_RADIUS), curled(hand, 0.12, 0.1)
            # The hand swivels on the knob as the door turns.
            rotation, wrist, closed = compose(toward, grip.rotation), points + rotate(toward, grip.wrist), grip.fingers
        elif gesture.skill == HANDSHAKE:
            shakes = np.clip((there - CLOSING) / numbers["cycle"], 0, numbers["times"])
            fade = smoothstep(4 * np.minimum(shakes, numbers["times"] - shakes))
            lift = np.outer(_SHAKE_HEIGHT * np.sin(2 * np.pi * shakes) * fade, UP)
            facing = from_axis_angle(Z, numbers["toward"] + np.pi / 2 - SIDES[side] * 0.1)
            rotation = compose(facing, hand_rotation(side, 0.35, 0))
            wrist = points + lift - rotate(rotation, scale * (hand.palm * (1, 1, 0.62) + 0.004 * hand.normal))
            closed, loose = curled(hand, 0.5, 0.45), curled(hand, 0.05, 0.1)
        else:
            slope = np.arctan2(-away[:, 2], np.hypot(away[:, 0], away[:, 1])).mean()
            rotation = compose(toward, hand_rotation(side, float(np.clip(0.7 * slope - 0.2, -1, 0.9)), 1.2))
            closed = loose = curled(hand, 0.12, 0.25)
            apart = np.array([(len(sides_of(gesture)) - 1) * 0.07 * SIDES[side], 0, 0])
            wrist = points - rotate(rotation, scale * _fingertip(hand, closed)) + rotate(toward, apart)
        rotation = np.broadcast_to(rotation, (len(since), 4))
        wrist = wrist - rotate(rotation, hand.normal) * _STAND_OFF * (1 - near)[:, None]
        grasping = np.minimum(2 * weight, 1)
        self._fingers.append(_Fingers(side, rows, nlerp(loose, closed, shut[:, None]), grasping))
        return WristTarget(side, wrist, rotation, weight)

    def _let_go(self, goal: WristTarget, gesture: Gesture, rows: slice) -> WristTarget:
        """A hand that is on its way back goes along with a body that walks off."""
        path = self._path[rows]
        last = np.minimum(np.arange(len(path)), np.searchsorted(self._times[rows], gesture.end))
        spin = from_axis_angle(Z, path[:, YAW] - path[last, YAW])
        wrist = path[:, :3] + rotate(spin, goal.wrist - path[last, :3])
        return goal._replace(wrist=wrist, rotation=compose(spin, goal.rotation))

    def _glance(self, poses: Poses, points: Floats, weight: Floats) -> None:
        """The head goes part of the way towards the hand's work."""
        head = poses.rotations[:, HEAD].copy()
        left, back, up = rotate(inverse(head), points - joint_positions(self._body.joints, poses)[:, HEAD]).T
        pitch, yaw = np.arctan2(-up, np.hypot(left, back)), np.arctan2(left, np.abs(back) + 0.2)
        pitch, yaw = np.clip(0.5 * pitch, -0.4, 0.45) * weight, np.clip(0.5 * yaw, -0.5, 0.5) * weight
        for joint, fraction in ((NECK, 0.5), (HEAD, 1.0)):
            look = compose(head, from_euler(pitch=fraction * pitch, yaw=fraction * yaw), inverse(head))
            poses.rotations[:, joint] = compose(look, poses.rotations[:, joint])

    def close_fingers(self, channels: Channels) -> None:
        """Write the fingers' rotations into `channels`, in place. Call it after `touch`."""
        held = [
            _Fingers(side, self._rows(hold.start, hold.end), grip.fingers, np.ones(1))
            for hold in self._holds
            for side, grip in self._grips_of(hold.taking).items()
        ]
        for side, rows, rotations, weight in (*self._fingers, *held):
            hand = self._hands[side]
            if len(hand.bones) and rows.stop > rows.start:
                own = nlerp(channels.rotations[rows, hand.bones], hand.channels(rotations), weight[:, None])
                channels.rotations[rows, hand.bones] = own
        for hand in self._hands:
            channels.rotations[:, hand.bones] = continuous(channels.rotations[:, hand.bones])


def _fingertip(hand: Hand, rotations: Floats) -> Floats:
    """The end of the longest finger."""
    tips, first = [np.array([*hand.palm[:2], -hand.length])] * (not hand.fingers), 0
    for digit in hand.fingers:
        tips.extend(digit.sensors(rotations[first : first + len(digit.bones)]) - np.outer(digit.radii, UP))
        first += len(digit.bones)
    return min(tips, key=lambda tip: tip[2])
