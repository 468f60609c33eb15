"""Recorded motion: retargeted, analysed, and turned into cycles that the gait can play.

A bake stores a hash of every bit of these, so arithmetic in another order makes its agents be posed again.
"""
