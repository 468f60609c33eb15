"""Names as the cells of a CSV file, in which a spreadsheet must not find a formula."""

import re

# With apostrophes in front too, so that a name which has its own can be told from one that was given one.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|'*[\t\r\n]")


def escape_cell(name: str) -> str:
    """Escape a name that a spreadsheet would run as a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def unescape_cell(cell: str) -> str:
    """Return the name that `escape_cell` escaped."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
