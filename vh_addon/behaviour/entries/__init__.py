"""The built-in vocabulary. Entries need numpy alone, so that checking a shot stays quick."""

from . import actions, conditions, controllers, dodging, flocking, paths, patterns, steering, strategies

__all__ = ["actions", "conditions", "controllers", "dodging", "flocking", "paths", "patterns", "steering", "strategies"]
