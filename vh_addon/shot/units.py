"""The lengths in which a set or a recording may be written."""

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048}
