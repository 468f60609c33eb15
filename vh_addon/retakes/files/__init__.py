"""Take files: their container, what they hold, and where they are kept."""
