"""The shot's `direction`: timed arrivals, densities, sightlines and unseen entrances."""
