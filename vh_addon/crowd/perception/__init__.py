"""What agents see, hear and touch, and where objects are."""
