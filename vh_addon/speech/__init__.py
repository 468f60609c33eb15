"""Spoken lines: their length, sound and lip shapes. Voices are fitted to the simulated time, so none changes a Take."""
