"""The step loop, which builds the systems of a crowd and runs them in order."""
