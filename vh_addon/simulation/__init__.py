"""The step loop, which builds the systems of a crowd and runs them in order.

Time advances in steps of 0.05 s, and frames are interpolated from them, so paths do not depend on the frame rate.
"""
