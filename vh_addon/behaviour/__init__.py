"""Private. The vocabulary, and the reading and running of what is written in it."""
