"""Which character, size and clips each agent gets."""
