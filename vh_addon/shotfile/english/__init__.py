"""Private. Scripts: steps with their timing, from English or from a list, planned into operations."""
