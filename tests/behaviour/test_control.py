"""Operations, controllers and strategies."""

import numpy as np
import pytest

from tests.support.plays import Play, at, first
from tests.support.sets import floor, wall
from vh_addon import vocabulary
from vh_addon.base.errors import InputError


@pytest.fixture
def register():
    """Registers a function with a decorator, for one test."""
    added = []
    yield lambda decorator, function: added.append(decorator(function))
    for function in added:
        vocabulary.unregister(function)


def run(do, seconds=10, more="", count=1, parts=(), others="", **options):
    text = f"""
        places:
          a: {at(-6, 0, 0 if count == 1 else 5)}
          b: {at(6, 0, 0 if count == 1 else 4)}
          c: {at(-6, 10, 2)}
          zone: {{box: [[0, -15, 0], [3, 15, 1]]}}
        groups:
          - {{name: all, count: {count}, spawn: a, speed: 1.5, do: {do}, {more}}}
          {others}
    """
    return Play(text, seconds, *parts, **options)


def ends(do, **more):
    """When the operation ends, for one agent."""
    return first(~run(f"[{do}, leave]", **more).present[:, 0])


@pytest.mark.parametrize(
    ("do", "seconds"),
    [
        ("{do: [{wait: 1}, {wait: 2}]}", 3),
        ("{together: [{wait: 1}, {wait: 2}]}", 2),
        ("{race: [{wait: 1}, {wait: 2}]}", 1),
        ("{repeat: {wait: 0.5}, times: 3}", 1.5),
        ("{repeat: {wait: 0.5}, times: 0}", 0),
        ("{repeat: {wait: 0.5}, for: 2.2}", 2.2),
        ("{if: {inside: a}, then: {wait: 1}, else: {wait: 2}}", 1),
        ("{if: {not: {inside: a}}, then: {wait: 1}, else: {wait: 2}}", 2),
        ("{if: [{inside: a}, {inside: b}], then: {wait: 1}}", 0),
        ("{if: {or: [{inside: a}, {inside: b}]}, then: {wait: 1}}", 1),
        ("{wait: , until: {frame: 30}}", 1.5),
        ("{try: [{wait: 1}, {fail: tired}, {wait: 5}], else: {if: {failed: tired}, then: {wait: 2}}}", 3),
        ("{try: {together: [{wait: 5}, [{wait: 1}, fail]]}}", 1),
        ("{set: pause, to: 1}, {increase: pause, by: 1.5}, {wait: $pause}", 2.5),
        ("{repeat: [{increase: n}, {wait: 0.5}], until: {variable: n, above: 3}}", 1.55),
    ],
)
def test_operations_take_the_time_that_their_form_says(do, seconds):
    assert ends(do) == pytest.approx(seconds)


def test_choose_and_chance_split_a_crowd_by_their_odds_and_ranges_are_drawn_for_each():
    for do in ("{choose: [{leave: , weight: 3}, wait]}", "{if: {chance: 0.75}, then: leave}"):
        assert run(do, 1, count=150).present[-1].mean() == pytest.approx(0.25, abs=0.09)
    stays = run("[{wait: [1, 3]}, leave]", 4, count=100).present.sum(axis=0) / 20
    assert 1 <= stays.min() < 1.2 and 2.8 < stays.max() <= 3


def test_a_condition_tells_on_which_side_a_target_is_and_face_turns_to_it():
    assert ends("{face: b}, {if: {bearing: c, side: left}, then: {wait: 20}}") == np.inf
    assert ends("{face: c}, {if: {bearing: c, side: left}, then: {wait: 20}}") < 3


def test_an_unreachable_goal_fails_with_its_reason():
    divided = floor(), wall((0, -15), (0, 15))
    (problem,) = run("{go_to: b}", 2, parts=divided).report["problems"]
    assert problem["kind"] == "failed" and "no route" in problem["message"]
    assert run("{try: {go_to: b}, else: {go_to: c}}", 12, parts=divided).to(0, (-6, 10))[-1] < 2


def test_a_message_reaches_those_in_range_on_the_next_step():
    caller = "- {name: caller, count: 1, spawn: c, do: [{wait: 1}, {send: go, to: all, within: 10}]}"
    play = run("[{wait: , until: {event: go}}, leave]", 2, count=40, others=caller)
    in_range = play.apart(play.of("all"), [40])[0] < 10
    assert 5 < in_range.sum() < 35 and (play.present[:, :40].sum(axis=0) == np.where(in_range, 21, 41)).all()


def test_a_group_shares_its_data_and_each_agent_has_its_own():
    do = "[{increase: pot, by: $stake}, {wait: 0.1}, {wait: $pot}, {wait: $stake}, leave]"
    stays = run(do, 10, "data: {stake: [0.1, 0.9]}, group_data: {pot: 1}", count=5).present.sum(axis=0) / 20
    stakes = (stays - stays.mean()) + (stays.mean() - 1.15) / 6
    assert np.ptp(stakes) > 0.2 and stakes.min() > 0.05 and stakes.max() < 0.95


def test_the_order_of_controllers_changes_the_result(register):
    def halve(crowd, agents):
        """Take half of each step."""
        crowd.propose(agents, crowd.proposed_velocity(agents) / 2)

    register(vocabulary.controller(vetoes=False), halve)
    lists = ("halve, {limit_speed: 0.6}", "{limit_speed: 0.6}, halve", "halve, halve")
    speeds = [run("{go_to: b}", 6, f"controllers: [{each}]").speeds[-1, 0] for each in lists]
    assert speeds == pytest.approx([0.6, 0.3, 0.375], abs=0.01)


def test_a_controller_reads_what_an_earlier_one_shared():
    def stopped(controllers):
        text = f"""
            places: {{a: {at(-4, 0.1)}, b: {at(0, 0)}, c: {at(4, 0.1)}}}
            contacts: [{{between: [people, people], avoid: false}}]
            groups:
              - {{name: one, count: 1, spawn: a, do: {{go_to: c}}, controllers: [{controllers}]}}
              - {{name: other, count: 1, spawn: b}}
        """
        return [problem["message"].split(": ")[1][:7] for problem in Play(text, 8).report["problems"]]

    assert stopped("collision, stop_on_contact") == ["contact"] and stopped("stop_on_contact, collision") == []


def test_a_veto_leaves_no_trace_in_the_committed_state(register):
    """A shot whose steps 20 to 39 are vetoed goes on exactly as one in which nothing was tried then."""

    def forbid(crowd, agents):
        """Veto a second."""
        crowd.veto(agents[: len(agents) * (20 <= crowd.step < 40)], "not now")

    states = []

    def spy(crowd, agents):
        """Copy all that is committed."""
        state = crowd._state
        kept = [*state.motion, *state.journeys[:-5], state.traits.goal, state.traits.presence, crowd.orders.usual_speed]
        held = [crowd.lease("marks seat")[0], crowd.events.inbox("hello"), crowd.get("pot", np.arange(2))]
        states.append([array.copy() for array in (*kept, *held, crowd.get("n", np.arange(2)))])
        return vocabulary.RUNNING

    register(vocabulary.controller(), forbid)
    register(vocabulary.action(), spy)
    mischief = (
        "[{increase: n}, {increase: pot}, {send: hello}, {set_speed: [2, 3]},"
        " {together: [{go_to: b}, {occupy: seat}, [leave, fail]]}]"
    )

    def play(tried):
        text = f"""
            places: {{a: {at(-6, 0)}, b: {at(6, 0)}, c: {at(0, 9)}, seat: {{points: [[0, 3, 0]]}}}}
            groups:
              - {{name: spy, count: 1, spawn: c, do: [spy, {{increase: n}}, {{send: hello}}], group_data: {{pot: 0}}}}
              - name: one
                count: 1
                spawn: a
                group_data: {{pot: 0}}
                controllers: [forbid]
                do:
                  - {{wait: , until: {{frame: 20}}}}
                  - {{if: {{frame: 20, last: 39}}, then: {tried}}}
                  - {{go_to: b, speed: [1, 2]}}
        """
        states.clear()
        return Play(text, 6), list(states)

    (tempted, with_mischief), (innocent, without) = play(mischief), play("wait")
    for step, both in enumerate(zip(with_mischief, without, strict=True)):
        for number, pair in enumerate(zip(*both)):
            np.testing.assert_array_equal(*pair, f"array {number} on step {step}")
    assert np.array_equal(tempted.xy, innocent.xy) and tempted.present.all() and tempted.report["problems"] == []
    assert first(tempted.speeds[:, 1] > 0) == 2


def test_the_behaviour_reads_the_reason_for_a_veto_or_a_stop():
    vetoed = run("[{go_to: b, until: {vetoed: keep out}}, {go_to: c}]", 20, "controllers: {keep_out: zone}")
    do = "{try: {go_to: b}, else: {if: {failed: keep out}, then: {go_to: c}}}"
    stopped = run(do, 20, "controllers: {keep_out: zone, verdict: stop}")
    for play in (vetoed, stopped):
        assert -0.1 < play.xy[:, 0, 0].max() < 0 and play.to(0, (-6, 10))[-1] < 2


def test_keep_inside_and_refuse_hold_people_back():
    assert run("{go_to: b}", 20, "controllers: {keep_inside: zone}").xy[-1, 0, 0] == pytest.approx(2.95, abs=0.06)
    play = run("{go_to: b}", 4, "controllers: {refuse: {frame: 20, last: 39}}")
    assert play.speeds[20:40].max() == 0 and play.speeds[19, 0] > 0.5 and play.speeds[60, 0] > 1


def test_personality_and_mood_set_speed():
    def speed(controllers, do="{go_to: b}"):
        return run(do, 4, f"controllers: [{controllers}]").speeds[-1, 0]

    assert speed("{personality: 0.5}") == pytest.approx(0.75, abs=0.01)
    assert speed("{mood: 1}") == pytest.approx(1.875, abs=0.01) and speed("{mood: -1}") == pytest.approx(
        1.125, abs=0.01
    )
    assert speed("{mood: 0, recovery: 4}", "[{set: mood, to: -1}, {go_to: b}]") == pytest.approx(1.31, abs=0.02)


def test_personal_space_widens_the_gaps_in_a_counter_flow():
    def gap(space):
        other = f"- {{name: back, count: 15, spawn: b, goal: a, controllers: {{personality: 1, space: {space}}}}}"
        play = run("{go_to: b}", 8, f"controllers: {{personality: 1, space: {space}}}", 15, others=other)
        return np.percentile([play.gaps(frame) for frame in range(40, 160)], 5)

    assert gap(0.25) > gap(0) + 0.25


def test_the_impatient_push_through_bystanders_sooner():
    def through(patience):
        text = f"""
            places: {{a: {at(-5, 0)}, b: {at(5, 0)}, door: {{grid: [3, 3], at: [0, 0, 0], spacing: 0.47}}}}
            groups:
              - {{name: one, count: 1, spawn: a, goal: b, controllers: {{personality: 1, patience: {patience}}}}}
              - {{name: idlers, count: 9, spawn: door}}
        """
        return first(Play(text, 40, floor(-8, -0.8, 8, 0.8)).xy[:, 0, 0] > 4)

    assert through(0.2) < through(30) - 1


def choice(strategy, do="{decide: [near, far]}", count=1, seconds=30, others=""):
    text = f"""
        places: {{a: {at(0, 0, 3 * (count > 1))}, near: {at(-7, 0, 2.5)}, far: {at(12, 0, 2.5)}, den: {at(-9, 4)}}}
        groups:
          - {{name: all, count: {count}, spawn: a, do: {do}, strategy: [{strategy}]}}
          {others}
    """
    return Play(text, seconds)


def test_strategies_score_the_goals():
    wolf = "- {name: wolf, count: 1, spawn: den}"
    assert choice("nearest").xy[-1, 0, 0] < 0 < choice("{nearest: -1}").xy[-1, 0, 0]
    assert choice("nearest, {safety: wolf, sensed: false}", others=wolf).xy[-1, 0, 0] > 0
    assert 8 <= (choice("nearest, least_crowded", count=30).xy[-1, :, 0] > 0).sum() <= 15
    assert 8 <= (choice("whim", count=30).xy[-1, :, 0] > 0).sum() <= 22


def test_needs_are_set_up_grow_and_are_met():
    needs = "{need: thirst, met_at: far, start: 0.9}, {need: hunger, met_at: near, start: 0.2}"
    x = choice(needs, "{repeat: {decide: [near, far]}, times: 3}", seconds=60).xy[:, 0, 0]
    assert first(x > 9) < first(x < -4) < 40 and x[-1] > 9


def test_behaviours_give_the_same_crowd_for_any_thread_count_and_leave_other_groups_alone():
    do = "{repeat: [{wander: , for: [1, 3]}, {wait: [0, 1]}]}"
    plays = [run(do, 6, count=60, threads=threads) for threads in (1, 3)]
    assert np.array_equal(plays[0].xy, plays[1].xy) and plays[0].speeds.mean() > 0.4
    ghosts = "- {name: ghosts, count: 5, spawn: a, active: false, do: wander}"
    assert np.array_equal(run(do, 6, count=60, others=ghosts).xy[:, :60], plays[0].xy)


def test_a_plug_ins_fault_names_the_line_and_the_module(register):
    def careless(crowd, agents):
        """Answer for the wrong number of agents."""
        return np.zeros(7)

    def broken(crowd, agents):
        """Raise."""
        return 1 / 0

    register(vocabulary.action(), careless)
    register(vocabulary.action(), broken)
    for name, cause in (("careless", "returned ndarray"), ("broken", "ZeroDivisionError")):
        with pytest.raises(InputError, match=f"shot.yaml:8: '{name}' .*{cause}.*test_control"):
            run(name, 1)
