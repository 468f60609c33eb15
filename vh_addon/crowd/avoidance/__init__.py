"""Keeping clear of people, objects and walls at close range.

Avoidance makes motion polite, but only the last sweep (`keep_out_of_walls`) guarantees anything. Plain ORCA deadlocks,
so the blocked lean right, and one who is held up narrows, insists that bystanders make way, and then shoulders through.
These rules are fitted to measured crowds (docs/realism.md).

A large crowd waits for memory, not for arithmetic, so kernels first pack what they read of a neighbour into one row.
One who stands sleeps until something in range changes, which alters no result.
"""
