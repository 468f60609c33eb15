"""Keeping takes, building on them, and the notes that change single agents."""
