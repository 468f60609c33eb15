"""Shot files: reading, overriding and writing them, their scripts and their schema."""
