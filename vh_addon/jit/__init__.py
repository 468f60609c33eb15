"""Compiling kernels with numba, caching them, and running them on threads."""
