"""The agents' state (agent_state.py), the systems that change it, and the facade that entries get (crowd.py).

A system is given only what it reads, and none knows the facade or the order of a step: simulation/ holds that.
State is one array per quantity, so Python's work in a step grows with the passes and arrivals, and not with the agents.
Points are metres from the world's origin, angles radians anticlockwise from +x, and times seconds from the first frame.
"""
