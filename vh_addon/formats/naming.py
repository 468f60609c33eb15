"""Users' names, in formats that restrict them."""

import re
import unicodedata


class Names:
    """Hands out identifiers of ASCII letters, digits and underscores, no two alike."""

    def __init__(self, *reserved: str) -> None:
        self._taken = dict.fromkeys(reserved, 1)

    def __call__(self, wanted: str) -> str:
        plain = "".join(c for c in unicodedata.normalize("NFKD", wanted) if not unicodedata.combining(c))
        stem = re.sub(r"\W", "_", plain, flags=re.ASCII)
        name = stem = stem if re.match(r"[A-Za-z_]", stem) else f"_{stem}"
        while name in self._taken:
            self._taken[stem] += 1
            name = f"{stem}_{self._taken[stem]}"
        self._taken[name] = 1
        return name
