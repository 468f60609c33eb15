"""The rules of state machines. A frame is a step of 0.05 s."""

from collections import Counter
from textwrap import dedent, indent

import numpy as np
import pytest

from tests.support.plays import Play
from vh_addon import vocabulary


def play(behaviour, seconds=3, count=1, pings=(), group=""):
    """A bell sends `ping` so that it arrives on each of these steps."""
    bell = "".join(f"{{wait: , until: {{frame: {step - 1}}}}}, {{send: ping}}, " for step in pings)
    return Play(
        f"""
places: {{here: {{at: [0, 0, 0], radius: {0 if count == 1 else 9}}}, there: {{at: [4, 0, 0]}}, far: {{at: [9, 0, 0]}},
  tower: {{at: [0, 12, 0]}}}}
groups:
  - name: people
    count: {count}
    spawn: here
    {group}
    behaviour:
{indent(dedent(behaviour), " " * 6)}
  - {{name: bell, count: 1, spawn: tower, do: [{bell}wait]}}
""",
        seconds,
    )


def changes(played, agent=0):
    """(frame, state) wherever the trajectories' state changes."""
    names = [played.take.state_names(frame)[agent] for frame in played.take.shot.frame_range]
    return [(frame, name) for frame, name in enumerate(names) if not frame or name != names[frame - 1]]


def test_the_first_state_is_the_start_and_one_without_transitions_is_the_end():
    played = play("states: {a: {do: {wait: 1}, transitions: b}, b: {do: {wait: 1}}}", 9, group="exit: there")
    assert changes(played)[:3] == [(0, "a"), (20, "b"), (41, "walking")]
    assert not played.present[-1, 0]


def test_a_transition_needs_all_of_its_conditions():
    played = play("states: {a: {transitions: {to: b, when: [{after: 1}, {event: ping}]}}, b: }", pings=[30])
    assert changes(played) == [(0, "a"), (30, "b")]


def test_an_event_waits_in_the_buffer():
    played = play("states: {a: {transitions: {to: b, when: [{after: 1}, {event: ping}]}}, b: }", pings=[5])
    assert changes(played) == [(0, "a"), (20, "b")]


def test_a_transition_clears_the_buffer_even_of_events_that_it_does_not_name():
    states = (
        "states: {a: {transitions: {to: b, when: {after: 1}}}, b: {transitions: {to: c, when: {event: ping}}}, c: }"
    )
    assert changes(play(states, pings=[5, 40])) == [(0, "a"), (20, "b"), (40, "c")]


def test_actions_run_in_order_to_their_end_while_new_events_are_sensed():
    played = play(
        """
        states:
          a:
            transitions:
              - {to: b, when: {after: 0.5}, do: [{wait: 1}, {go_to: there}]}
              - {to: wrong, when: {event: ping}}
          b: {transitions: {to: c, when: {event: ping}}}
          c:
          wrong:
        """,
        9,
        pings=[15],
    )
    (_, start), (arrival, end) = changes(played)
    assert (start, end) == ("a", "c")
    assert played.speeds[:30, 0].max() == 0
    assert played.to(0, (4, 0))[arrival] < 1


def test_one_transition_fires_by_priority_and_then_order():
    ways = "[{to: b, when: {after: 1}}, {to: c, when: {after: 1}, priority: %d}]"
    for priority, winner in ((0, "b"), (1, "c")):
        played = play(f"states: {{a: {{transitions: {ways % priority}}}, b: , c: }}")
        assert changes(played) == [(0, "a"), (20, winner)]


def test_a_state_may_lead_to_itself():
    ways = "[{to: b, when: {variable: n, equals: 3}}, {to: a, do: [{wait: 0.5}, {increase: n}]}]"
    assert changes(play(f"states: {{a: {{transitions: {ways}}}, b: }}")) == [(0, "a"), (30, "b")]


def test_a_parent_moves_on_only_from_an_end_state_at_every_level():
    played = play(
        """
        states:
          outer:
            states:
              one: {do: {wait: 1}, transitions: two}
              two:
                states: {x: {do: {wait: 1}, transitions: y}, y: {do: wait}}
            transitions: {to: after, when: {after: 0.1}}
          after:
        """
    )
    assert changes(played) == [(0, "outer/one"), (20, "outer/two/x"), (40, "outer/two/y"), (41, "after")]


INTERRUPTED = """
states:
  work:
    history: %s
    states:
      one: {do: {wait: 0.5}, transitions: two}
      two: {do: {wait: 1}, exit: {wait: 0.25}, transitions: three}
      three:
    exit: {wait: 0.25}
    transitions: {to: look, when: {event: ping}, interrupt: true}
  look: {do: {wait: 0.5}, transitions: work}
"""


@pytest.mark.parametrize(("history", "resumed"), [("false", "work/one"), ("true", "work/two")])
def test_an_interrupt_exits_from_the_inside_out_and_history_resumes(history, resumed):
    expected = [(0, "work/one"), (10, "work/two"), (20, "work"), (25, "look"), (35, resumed)]
    assert changes(play(INTERRUPTED % history, pings=[15]))[:5] == expected


def test_entry_actions_hold_off_all_but_interrupts():
    for interrupt, frame in (("false", 21), ("true", 5)):
        way = f"{{to: b, when: {{event: ping}}, interrupt: {interrupt}}}"
        played = play(f"states: {{a: {{enter: {{wait: 1}}, do: wait, transitions: {way}}}, b: }}", pings=[5])
        assert changes(played) == [(0, "a"), (frame, "b")]


def test_lasting_alarms_from_any_state_neither_restart_nor_alternate():
    played = play(
        """
        states: {calm: {do: wait}, shelter: {do: wait}, flee: {do: wait}}
        from_any:
          - {to: shelter, when: {frame: 10}}
          - {to: flee, when: {frame: 20, last: 39}, priority: 1}
        """
    )
    assert changes(played) == [(0, "calm"), (10, "shelter"), (20, "flee"), (40, "shelter")]
    assert len(played.take.trace.firings(0)) == 4


def test_weights_share_the_agents_out():
    ways = "[{to: b, weight: 3}, {to: c, weight: 1}, {to: d, weight: 0}, {to: d, weight: 9, when: {frame: 99}}]"
    played = play(f"states: {{a: {{transitions: {ways}}}, b: , c: , d: }}", 0.1, count=400)
    counts = Counter(played.take.state_names(1)[:400])
    assert set(counts) == {"b", "c"}
    assert 270 < counts["b"] < 330


def test_a_failure_takes_its_transition_or_else_fails_outwards():
    inner = "states: {x: {do: [{wait: 1}, {fail: sold out}], transitions: y}, y: }"
    caught = play(f"states: {{a: {{{inner}, transitions: [b, {{to: c, once: failed}}]}}, b: , c: }}")
    assert changes(caught) == [(0, "a/x"), (20, "c")]
    assert not caught.take.incidents
    assert [(each.step, each.detail) for each in play(inner).take.incidents] == [(20, "sold out")]


def test_a_walk_does_not_falter_between_states():
    played = play(
        """
        states:
          a: {do: {go_to: there, through: true}, transitions: junction}
          junction: {transitions: b}
          b: {do: {go_to: far}}
        """,
        5,
    )
    assert [name for _, name in changes(played)] == ["a", "b"]
    assert played.speeds[30:, 0].min() > 1


def test_agents_tell_each_other():
    played = play(
        """
        variables: {shy: [0, 1]}
        states:
          quiet:
            transitions:
              - {to: told, when: {event: news}}
              - {to: teller, when: [{variable: shy, below: 0.2}, {after: 1}], do: {send: news}}
          teller:
          told:
        """,
        count=30,
    )
    assert {changes(played, agent)[1] for agent in range(30)} == {(20, "teller"), (21, "told")}


@pytest.fixture
def freeze():
    @vocabulary.controller()
    def freeze(crowd, agents):
        """Veto steps 20 to 24."""
        crowd.veto(agents[np.full(len(agents), 20 <= crowd.step < 25)], "frozen")

    yield "controllers: freeze"
    vocabulary.unregister(freeze)


@pytest.mark.parametrize(
    "behaviour",
    [
        "states: {a: {do: wait, transitions: {to: b, when: {frame: 20}, interrupt: true}}, b: {do: wait}}",
        "situations: {a: {when: {frame: 0}, situations: {b: {when: {frame: 20}}}}}",
    ],
)
def test_a_state_does_not_show_while_the_step_into_it_is_vetoed(freeze, behaviour):
    assert [frame for frame, _ in changes(play(behaviour))] == [0, 20]
    assert [frame for frame, _ in changes(play(behaviour, group=freeze))] == [0, 25]


def test_a_veto_takes_a_transition_back(freeze):
    played = play(INTERRUPTED % "true", pings=[20], group=freeze)
    assert changes(played)[:4] == [(0, "work/one"), (10, "work/two"), (30, "work"), (35, "look")]
    assert [step for step, link, _ in played.take.trace.firings(0) if link.target == "look"] == [25]


def test_the_most_specialised_situation_that_holds_is_taken():
    played = play(
        """
        situations:
          about:
            when: {frame: 5}
            situations:
              rare: {when: {frame: 30, last: 34}}
              often:
                when: {frame: 10, last: 49}
                situations: {inner: {when: {frame: 20, last: 24}}}
        """
    )
    often = "about/often"
    assert changes(played) == [
        *((0, "idle"), (5, "about"), (10, often), (20, f"{often}/inner"), (25, often)),
        *((30, "about/rare"), (35, often), (50, "about")),
    ]


def test_only_predicted_situations_follow_and_a_lost_graph_starts_again():
    played = play(
        """
        situations:
          a: {when: {or: [{frame: 0, last: 9}, {frame: 40}]}, start: true, do: wait, next: b}
          c: {when: {frame: 5, last: 29}, do: wait}
          b: {when: {frame: 5, last: 19}, do: wait, next: c}
        """
    )
    assert changes(played) == [(0, "a"), (10, "b"), (20, "c"), (30, "idle"), (40, "a")]


def test_a_finished_reaction_yields_to_its_successor_and_an_end_ends_the_graph():
    graph = "situations: {a: {start: true, do: {wait: 1}, next: b}, b: {do: {wait: 1}, end: true}}"
    assert changes(play(f"states: {{s: {{{graph}, transitions: t}}, t: }}")) == [(0, "s/a"), (21, "s/b"), (41, "t")]


def test_reactions_repeat_and_only_always_goes_on_under_a_specialisation():
    played = play(
        """
        do:
          - situations:
              general:
                do: {increase: own}
                always: {increase: all}
                situations: {special: {when: {frame: 10}}}
            for: 1
          - states:
              a: {transitions: {to: right, when: [{variable: own, equals: 10}, {variable: all, equals: 20}]}}
              right:
        """
    )
    assert changes(played)[-1] == (20, "right")


def test_an_event_holds_a_situation_until_its_reaction_is_done():
    played = play("situations: {startled: {when: {event: ping}, do: {wait: 1}}, calm: }", pings=[10])
    assert changes(played) == [(0, "calm"), (10, "startled"), (31, "calm")]


@pytest.mark.parametrize(("prefer", "least", "frame"), [("first", 0.5, 21), ("strongest", 0.5, 21), ("first", 0.2, 33)])
def test_degrees_decide_between_situations(prefer, least, frame):
    @vocabulary.condition()
    def rising(crowd, agents):
        """From 0 to 1 in 40 steps."""
        return np.full(len(agents), min((crowd.step - 0.5) / 40, 1)).clip(0)

    low = f"{{when: {{not: rising}}, at_least: {0.01 if prefer == 'strongest' else least}}}"
    try:
        played = play(f"{{prefer: {prefer}, situations: {{low: {low}, high: {{when: rising}}}}}}")
    finally:
        vocabulary.unregister(rising)
    assert changes(played) == [(0, "low"), (frame, "high")]
    assert played.take.trace.firings(0)[1].degrees == pytest.approx([(frame - 0.5) / 40])
