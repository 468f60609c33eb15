"""Notes that change single agents, after the simulation."""
