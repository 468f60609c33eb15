"""Notes that change single agents, after the simulation. The Take keeps those as simulated too, to take a note back."""
