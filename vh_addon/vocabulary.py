"""Add conditions, actions, steering behaviours, controllers, strategies and callbacks. See docs/extending.md."""

from .behaviour.parameters import Event, Label, Number, Place, Places, Switch, Target, Variable, When, Word
from .behaviour.registry import action, callback, condition, controller, steering, strategy, unregister
from .crowd.statuses import DONE, FAILED, RUNNING

__all__ = [
    "DONE", "FAILED", "RUNNING",
    "Event", "Label", "Number", "Place", "Places", "Switch", "Target", "Variable", "When", "Word",
    "action", "callback", "condition", "controller", "steering", "strategy", "unregister",
]  # fmt: skip
