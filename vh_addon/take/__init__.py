"""The Take: the record of a simulation, which all later stages read."""
