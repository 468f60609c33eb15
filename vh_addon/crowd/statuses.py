"""How an operation went for each agent, on one step."""

RUNNING, DONE, FAILED = range(3)
