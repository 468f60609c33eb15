"""Quick pictures and movies of a baked file."""
