"""What defines each steering behaviour."""

import numpy as np
import pytest

from tests.support.plays import Play, at, first
from tests.support.sets import crossings, floor, pillar, wall

WIDE = floor(-40, -40, 40, 40)
ROOM = [floor(-6, -6, 6, 6), wall((-6, -6), (6, -6), (6, 6), (-6, 6), (-6, -6))]


def alone(do, start=(-8, 0), seconds=20, parts=(), more="", facing=0):
    text = f"""
        places:
          start: {{points: [[{start[0]}, {start[1]}, 0]], facing: {facing}}}
          mark: {at(4, 0)}
          {more}
        groups: [{{name: one, count: 1, spawn: start, speed: 1.4, do: {do}}}]
    """
    return Play(text, seconds, *parts)


def chase(do, seconds=25, parts=(WIDE,), speed=1.8, start=(0, -12), quarry="{go_to: far}", quarry_start=(-12, 0)):
    text = f"""
        places: {{a: {at(*start)}, b: {at(*quarry_start)}, far: {at(35, 0)}, back: {at(-30, 0)}}}
        groups:
          - {{name: hunter, count: 1, spawn: a, speed: {speed}, do: {do}}}
          - {{name: quarry, count: 1, spawn: b, speed: 1.3, do: {quarry}}}
    """
    return Play(text, seconds, *parts)


def test_seek_reaches_its_target_at_full_speed_and_overshoots():
    play = alone("{seek: mark}")
    assert play.speeds[np.argmax(play.to(0, (4, 0)) < 0.2), 0] == pytest.approx(1.4, abs=0.02)
    assert play.xy[:, 0, 0].max() > 4.15


@pytest.mark.parametrize("speed", [0.7, 1.4, 4])
def test_arrive_stops_on_its_target_without_overshoot(speed):
    play = alone(f"{{arrive: mark, speed: {speed}}}", seconds=25)
    assert play.xy[:, 0, 0].max() <= 4.01 and play.to(0, (4, 0))[-1] < 0.1
    assert play.speeds[:, 0].max() > 0.8 * speed and play.speeds[-1, 0] == 0


def test_pursue_catches_a_crossing_target_sooner_than_seek():
    sought, pursued = (
        first(chase(f"{{{verb}: quarry}}", start=(-10, -12)).apart(0, 1) < 1) for verb in ("seek", "pursue")
    )
    assert pursued < 0.85 * sought < 25


@pytest.mark.parametrize("verb", ["seek", "pursue", "arrive", "follow", "offset_pursuit"])
def test_a_pursuer_goes_round_a_wall(verb):
    trap = wall((-5, -12), (-5, -6), (5, -6), (5, -12))
    play = chase(f"{{{verb}: quarry}}", 25, (WIDE, trap), start=(0, -8), quarry="wait", quarry_start=(0, 0))
    assert play.apart(0, 1)[-1] < 2 and crossings(play.xyz, trap) == 0


@pytest.mark.parametrize("verb", ["seek", "pursue", "arrive"])
def test_an_object_at_rest_is_reached_on_ones_own_side(verb):
    text = f"""
        places: {{a: {at(-6, 5)}}}
        objects: {{van: {{size: [5, 2, 2], at: [0, 0, 0]}}}}
        groups: [{{name: one, count: 1, spawn: a, do: {{{verb}: van}}}}]
    """
    assert Play(text, 12).to(0, (-2.5, 1))[-1] < 0.5


def test_flee_runs_straight_away_until_it_is_far_enough():
    play = alone("{flee: mark, within: 6}", start=(2, 0), facing=180)
    assert play.xy[-1, 0] == pytest.approx((4 - 8.3, 0), abs=0.5) and play.speeds[-1, 0] == 0


@pytest.mark.long(but=2)
@pytest.mark.parametrize("verb", ["flee", "evade"])
@pytest.mark.parametrize("seed", range(2))
def test_one_who_flees_does_not_stick_in_a_corner(verb, seed):
    text = f"""
        places: {{a: {at(-2, -2)}, b: {at(3 + 2 * seed, 3 + 2 * seed)}}}
        groups:
          - {{name: hunter, count: 1, spawn: a, speed: 0.9, do: {{seek: quarry}}}}
          - {{name: quarry, count: 1, spawn: b, speed: 1.6, do: {{{verb}: hunter, sensed: false, within: 7}}}}
    """
    play = Play(text, 60, *ROOM)
    assert play.apart(0, 1).min() > 1.5
    assert len({tuple(corner) for corner in np.sign(play.xy[:, 1])}) >= 3


def test_evade_leaves_the_path_of_a_faster_threat_that_flee_stays_on():
    def closest(verb):
        do = f"{{{verb}: quarry, sensed: false, within: 12}}"
        text = f"""
            places: {{a: {at(0, 0.3)}}}
            objects: {{quarry: {{size: [0.5, 0.5, 1], keys: {{0: [-20, 0, 0], 200: [30, 0, 0]}}}}}}
            contacts: [{{between: [people, quarry], response: pass}}]
            groups: [{{name: one, count: 1, spawn: a, speed: 1.5, do: {do}}}]
        """
        play = Play(text, 10, WIDE)
        return np.hypot(play.xy[:, 0, 0] - np.linspace(-20, 30, 201), play.xy[:, 0, 1]).min()

    assert closest("evade") > closest("flee") + 0.5 and closest("evade") > 1.5


def test_offset_pursuit_keeps_its_place_beside_a_moving_target():
    play = chase("{offset_pursuit: quarry, ahead: 1, left: -2}", start=(-12, -6))
    assert np.abs(play.xy[300:, 0] - play.xy[300:, 1] - (1, -2)).max() < 0.2


def test_wander_is_smooth_varied_and_stays_in_its_place():
    text = f"""
        places: {{lawn: {at(0, 0, 7)}}}
        groups: [{{name: all, count: 4, spawn: lawn, do: {{wander: lawn}}}}]
    """
    play = Play(text, 90)
    assert np.linalg.norm(play.xy, axis=2).max() < 7.3 and np.median(play.speeds, axis=0).min() > 1
    assert np.percentile(np.abs(np.diff(play.headings, axis=0)) * 20, 75) < 1
    assert all(len({tuple(square) for square in play.xy[:, agent] // 2}) > 20 for agent in range(4))


def test_wander_keeps_going_in_a_closed_room():
    play = alone("wander", start=(0, 0), seconds=90, parts=ROOM)
    assert play.speeds[40:, 0][:1760].reshape(-1, 40).mean(axis=1).min() > 0.6


BEND = "bend: {path: [[-8, 0, 0], [0, 0, 0], [4, 4, 0], [4, 10, 0]], width: 2}"


def off_bend(points):
    line = np.concatenate(
        [np.linspace(*ends, 200) for ends in [((-8, 0), (0, 0)), ((0, 0), (4, 4)), ((4, 4), (4, 10))]]
    )
    return np.linalg.norm(points[..., None, :] - line, axis=-1).min(axis=-1)


def test_follow_path_spreads_over_its_width_and_keeps_within_it():
    text = f"""
        places: {{start: {at(-10, 0, 3)}, {BEND}, out: {at(4, 13, 1)}}}
        groups: [{{name: all, count: 15, spawn: start, do: {{follow_path: bend}}, exit: out}}]
    """
    play = Play(text, 40)
    off = off_bend(play.xy[(play.xy[..., 0] > -4) & (play.xy[..., 1] < 9)])
    assert 0.5 < off.max() < 1.1 and not play.present[-1].any()


def test_follow_path_runs_in_reverse_and_round_a_loop():
    assert alone("{follow_path: bend, reverse: true}", (4, 9), more=BEND).to(0, (-8, 0))[-1] < 1
    ring = "ring: {path: [[-4, -4, 0], [4, -4, 0], [4, 4, 0], [-4, 4, 0]], loop: true, width: 0.5}"
    play = alone("{follow_path: ring}", (0, -4), 50, more=ring)
    assert np.unwrap(np.arctan2(*play.xy[:, 0, ::-1].T))[-1] > 3 * np.pi


def test_follow_flow_takes_the_direction_of_the_field_without_joining_its_lines():
    play = alone("{follow_flow: bend}", (-8, -3), 14, more=BEND)
    assert play.xy[100, 0, 1] == pytest.approx(-3, abs=0.3) and off_bend(play.xy[:, 0]).min() > 2
    assert play.velocities[-1, 0, 1] > 0.9


def test_follow_flow_drains_to_a_place_round_walls():
    play = alone("{follow_flow: mark}", parts=(floor(), wall((0, -4), (0, 4))))
    assert play.to(0, (4, 0))[-1] < 0.6 and play.speeds[-1, 0] == 0


def test_avoid_obstacles_turns_before_a_pillar_and_gives_it_a_berth():
    def room(do):
        play = alone(do, parts=(floor(), pillar(0, 0, 1)), seconds=10, more="east: {path: [[-9, 9, 0], [9, 9, 0]]}")
        return abs(play.xy[np.argmax(play.xy[:, 0, 0] > -3), 0, 1]), play.xy[-1, 0, 0]

    early, far = room("{priority: [{avoid_obstacles: 4}, {follow_flow: east}]}")
    assert early > room("{follow_flow: east}")[0] + 0.4 and far > 3


def test_avoid_collisions_widens_a_near_miss_between_people_who_cross():
    def text(do):
        return f"""
        places: {{a: {at(0, -8)}, b: {at(-8, 0)}, north: {at(0, 12)}, east: {at(12, 0)}}}
        groups:
          - {{name: one, count: 1, spawn: a, speed: 1.3, do: {do}}}
          - {{name: other, count: 1, spawn: b, speed: 1.3, goal: east}}
        """

    plain = Play(text("{arrive: north}"), 22)
    wary = Play(text("{priority: [{avoid_collisions: people, berth: 1}, {arrive: north}]}"), 22)
    assert plain.apart(0, 1).min() < 0.7 and wary.apart(0, 1).min() > 1.2 and wary.to(0, (0, 12))[-1] < 0.2


def test_sidestep_gets_past_a_repulsion_that_is_dead_ahead():
    more = f"hazard: {at(-1, 0)}"
    repelled = alone("{blend: [{arrive: mark}, {flee: hazard, within: 2.5}]}", more=more)
    stepping = alone("{blend: [{arrive: mark}, {sidestep: hazard, within: 3}]}", more=more)
    assert repelled.xy[:, 0, 0].max() < -2
    assert stepping.to(0, (4, 0))[-1] < 0.2 and stepping.to(0, (-1, 0)).min() > 1.2


def herd(do, radius, seconds=20, count=20, parts=(WIDE,)):
    group = f"{{name: all, count: {count}, spawn: lawn, do: {do}}}"
    return Play(f"places: {{lawn: {at(0, 0, radius)}}}\ngroups: [{group}]", seconds, *parts)


def order(play, frame):
    return np.abs(np.exp(1j * play.headings[frame]).mean())


def spread(play, frame):
    return np.linalg.norm(play.xy[frame] - play.xy[frame].mean(axis=0), axis=1).mean()


def test_separate_makes_room():
    play = herd("{separate: 2}", 2)
    assert np.median(play.gaps(0)) < 0.9 and play.gaps(-1).min() > 1.6


def test_cohere_gathers():
    play = herd("{cohere: 12}", 8)
    assert spread(play, -1) < 0.4 * spread(play, 0)


def test_align_brings_headings_together():
    play = herd("[{wait: 1}, {align: 12}]", 4, 12)
    assert order(play, 0) < 0.5 and order(play, -1) > 0.95


def test_a_flock_keeps_moving_together_and_turns_at_walls():
    play = herd("flock", 5, 70, 30, (floor(),))
    assert np.median([order(play, frame) for frame in range(300, 1400, 20)]) > 0.9
    assert max(spread(play, frame) for frame in range(300, 1400, 20)) < 5
    assert play.speeds[300:].mean() > 0.9 and np.median(play.gaps(-1)) > 0.7


def test_followers_trail_their_leader_and_let_it_through_when_it_turns_back():
    text = f"""
        places: {{a: {at(0, 0)}, b: {at(-4, 0, 2)}, far: {at(14, 0)}, back: {at(-12, 0)}}}
        groups:
          - {{name: guide, count: 1, spawn: a, speed: 1.1, do: [{{go_to: far}}, {{wait: 4}}, {{go_to: back}}]}}
          - {{name: tour, count: 8, spawn: b, do: {{follow: guide}}}}
    """
    play = Play(text, 60, WIDE)
    behind = play.xy[220, 0, 0] - play.xy[220, 1:, 0]
    assert behind.min() > 0.6 and behind.max() < 6
    assert (
        play.to(0, (-12, 0))[-1] < 0.3
        and (play.xy[-1, 1:, 0] > -12).all()
        and play.apart([0], play.of("tour"))[-1].max() < 6
    )
    assert play.speeds[-1].max() < 0.1


def test_weights_set_the_direction_of_a_blend():
    more = f"north: {at(-8, 14)}"
    play = alone("{blend: [{seek: mark, weight: 3}, {seek: north}]}", seconds=2, more=more)
    assert np.degrees(np.arctan2(*play.velocities[-1, 0, ::-1])) == pytest.approx(15, abs=4)
    assert play.speeds[-1, 0] == pytest.approx(1.4, abs=0.02)


def test_priority_goes_to_the_first_with_an_opinion_and_so_does_its_speed():
    play = alone(
        "{priority: [{flee: hazard, within: 3, speed: 3}, {arrive: mark}]}", (-8, 0), 20, more=f"hazard: {at(-9, 0)}"
    )
    assert play.speeds[:50, 0].max() > 2 and play.speeds[90, 0] == pytest.approx(1.4, abs=0.02)
    assert play.to(0, (4, 0))[-1] < 0.1
