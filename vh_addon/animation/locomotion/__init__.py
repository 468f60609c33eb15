"""Walking and running along a root trajectory, with planted feet.

Footsteps are planned over the whole path and set down on the real triangles; the feet roll over those footprints; the
pelvis sinks as far as they need; and two-bone IK joins the two. Clips and the model's gaits are both `Cycle` tables, so
they blend in phase and share one planner.
"""
