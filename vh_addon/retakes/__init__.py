"""Keeping takes, building on them, and the notes that change single agents.

A retake simulates everyone, with the locked pinned to the earlier take, and then splices their records in from that.
An agent is known by its group and its number there, as ids shift when a group grows. A take keeps each agent's seed and
casting, which would otherwise follow its neighbours, and its shot as text, as that format is public and `Shot` is not.
"""
