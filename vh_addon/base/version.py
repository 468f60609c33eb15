"""The release. A take is reused only within one."""

__version__ = "0.2.0"
