"""Runs in JuPedSim's own environment: `python jupedsim_child.py PLAN.json` prints its seconds per agent-step."""

import json
import sys
import time
from pathlib import Path

import jupedsim
import shapely

_SECONDS = 3.0  # it steps until this much time has gone


def main(path: Path) -> None:
    plan = json.loads(path.read_text())
    floor = shapely.Polygon(plan["outline"], plan["pillars"])
    simulation = jupedsim.Simulation(model=jupedsim.CollisionFreeSpeedModel(), geometry=floor, dt=plan["step"])
    for end, starts in zip(plan["ends"], plan["starts"]):
        stage = simulation.add_exit_stage(end)
        journey = simulation.add_journey(jupedsim.JourneyDescription([stage]))
        shared = {"journey_id": journey, "stage_id": stage, "desired_speed": plan["speed"], "radius": plan["radius"]}
        for start in starts:
            simulation.add_agent(jupedsim.CollisionFreeSpeedModelAgentParameters(position=start, **shared))
    agent_steps, began = 0, time.process_time()
    while time.process_time() - began < _SECONDS and simulation.agent_count():
        agent_steps += simulation.agent_count()
        simulation.iterate()
    print((time.process_time() - began) / agent_steps)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
