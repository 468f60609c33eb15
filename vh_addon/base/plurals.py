"""Counts in messages."""


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, as in "1,200 agents"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def first_few(names: list[str]) -> str:
    """Join the first six names, with an ellipsis for any more."""
    return ", ".join(names[:6]) + (", …" if len(names) > 6 else "")
