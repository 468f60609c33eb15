"""The shot's `direction`: timed arrivals, densities, sightlines and unseen entrances.

Locks and notes override the loop, so lines, views and densities are judged afterwards, on the finished paths.
"""
