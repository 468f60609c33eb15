"""Private. The simulation: who moves where, and the Take that records it."""
