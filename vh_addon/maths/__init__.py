"""Rotations, filters, matrices and small solvers, on arrays."""
