"""Who starts where, when, and as which character."""
