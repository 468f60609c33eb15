"""The release. A take is reused, and an agent's keys are kept unposed, only within one."""

__version__ = "0.2.0"
