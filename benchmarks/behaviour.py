"""Time in behaviour beside time in avoidance, in one run on one thread.

People mill about on a nested machine of 12 states, with interrupts, history, weighted chance and variables.
Behaviour is all that the machine costs: its conditions, the actions and steering in its states, and its trace.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

from vh_addon.base.progress import finish
from vh_addon.behaviour.binding import Bound
from vh_addon.crowd.avoidance.orca import Avoidance
from vh_addon.crowd.tracer import Tracer
from vh_addon.pipeline.stages import make_take
from vh_addon.shotfile.readers.shot import read_shot
from vh_addon.simulation.behaviour_runner import BehaviourRunner
from vh_addon.world.geometry.soup import flat_ground

from .tables import markdown

SHOT = """
version: 1
frames: [1, {frames}]
places:
  square: {{box: [[-{half}, -{half}, -1], [{half}, {half}, 1]]}}
  west: {{box: [[-{half}, -{half}, -1], [-{inner}, {half}, 1]]}}
  east: {{box: [[{inner}, -{half}, -1], [{half}, {half}, 1]]}}
  fountain: {{at: [0, 0, 0], radius: 4}}
groups:
  - name: people
    count: {count}
    spawn: square
    behaviour:
      variables: {{tired: [0, 3]}}
      states:
        errands:
          history: true
          states:
            plan:
              do: {{wait: [0.2, 2]}}
              transitions: [{{to: out, weight: 2}}, {{to: back, weight: 1}}]
            out:
              do: {{go_to: east, through: true}}
              transitions: [look, {{to: look, when: {{after: [4, 12]}}}}]
            back:
              do: {{go_to: west, through: true}}
              transitions: [look, {{to: look, when: {{after: [4, 12]}}}}]
            look:
              do: {{wait: [1, 3]}}
              exit: {{increase: tired}}
              transitions: plan
          transitions:
            - {{to: pause, when: {{variable: tired, above: 3}}, interrupt: true}}
            - {{to: admire, when: [{{near: fountain, within: 12}}, {{after: 5}}], interrupt: true}}
        pause:
          enter: {{set: tired, to: 0}}
          states:
            slow: {{do: {{wander: , for: [1, 3]}}, transitions: rest}}
            rest: {{do: {{wait: [2, 4]}}, transitions: rested}}
            rested:
          transitions: errands
        admire:
          states:
            turn: {{do: {{face: fountain}}, transitions: gaze}}
            gaze: {{do: {{wait: [2, 5]}}}}
          transitions: errands
"""


def measure(count: int, frames: int) -> tuple[float, float, float, int]:
    """Milliseconds a step in behaviour, in its entries alone and in avoidance, and how many transitions fired."""
    half = round(count**0.5 * 0.75 + 10)
    shot = read_shot(Path("benchmark.yaml"), SHOT.format(count=count, frames=frames, half=half, inner=half - 8))
    seconds: dict[str, float] = defaultdict(float)

    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any, **named: Any) -> Any:
            start = time.thread_time()
            result = function(*arguments, **named)
            seconds[name] += time.thread_time() - start
            return result

        return run

    call = Bound.__call__
    timed_call = timed("entries", call)

    def call_entry(bound: Bound, *arguments: Any, **named: Any) -> Any:
        return (call if bound.entry.category == "controller" else timed_call)(bound, *arguments, **named)

    with (
        patch.object(Bound, "__call__", call_entry),
        patch.object(BehaviourRunner, "think", timed("behaviour", BehaviourRunner.think)),
        patch.object(Tracer, "commit", timed("behaviour", Tracer.commit)),
        patch.object(Avoidance, "avoid", timed("avoidance", Avoidance.avoid)),
    ):
        take = finish(make_take(shot, flat_ground(shot.places), {}, threads=1))
    each = {name: 1e3 * total / len(take.positions) for name, total in seconds.items()}
    return each["behaviour"], each["entries"], each["avoidance"], len(take.trace.fired)


def table() -> str:
    measure(100, 240)  # loads the kernels
    rows = []
    for count in (1000, 10_000):
        behaviour, entries, avoidance, fired = measure(count, 720)
        figures = (f"{figure:.2f}" for figure in (behaviour, entries, avoidance, behaviour / avoidance))
        rows.append((f"{count:,}", *figures, f"{fired:,}"))
    header = "agents", "behaviour, ms a step", "of which entries", "avoidance", "behaviour ÷ avoidance", "transitions"
    return markdown(header, rows)
