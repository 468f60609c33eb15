"""Private. The report on a take."""
