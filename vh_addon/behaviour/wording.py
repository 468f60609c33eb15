"""Conditions in words, for the trace."""

from ..shot.operations import Call, Condition, Logic, VariableRef
from ..take.trace import ConditionPart


def parts_in_words(condition: Condition | None, depth: int = 0) -> tuple[ConditionPart, ...]:
    """Return a condition and its parts in words, in the order of `Test.degrees`."""
    if condition is None:
        return ()
    if isinstance(condition, Call):
        return (ConditionPart(_in_words(condition), depth, condition.origin),)
    inner = (part for each in condition.parts for part in parts_in_words(each, depth + 1))
    return (ConditionPart(condition.operator if condition.parts else _in_words(condition), depth, ""), *inner)


def _in_words(value: object) -> str:
    match value:
        case Call():
            given = [(name, each) for name, each in value.arguments if each is not None]
            lead = value.arguments[0][0] if value.arguments else ""
            words = [("" if name == lead else f"{name} ") + _in_words(each) for name, each in given]
            return f"{value.entry}: {', '.join(words)}" if words else value.entry
        case Logic(parts=()):
            return "always" if value.operator == "and" else "never"
        case Logic():
            return f"{value.operator} ({'; '.join(map(_in_words, value.parts))})"
        case VariableRef():
            return f"${value.name}"
        case bool():
            return str(value).lower()
        case (float() | int() as low, float() | int() as high):
            return f"{low:g}" if low == high else f"{low:g} to {high:g}"
        case tuple():
            return f"[{', '.join(map(_in_words, value))}]"
    return str(getattr(value, "name", value))
