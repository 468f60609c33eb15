"""The figure's parts and the colours each may take."""

Colour = tuple[float, float, float]

PARTS: tuple[str, ...] = ("skin", "top", "trousers", "shoes", "hair", "eyes", "whites", "lips")
SKIN, TOP, TROUSERS, SHOES, HAIR, EYES, WHITES, LIPS = range(len(PARTS))


def _linear(code: str) -> Colour:
    srgb = (byte / 255 for byte in bytes.fromhex(code))
    r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in srgb)
    return r, g, b


# Only the tops are colourful, so any mix of parts goes together.
_SRGB = {
    "skin": "F2CBB0 E3AF8A C88F66 A16C48 7A4F35",
    "top": "D9574A E88A4A EBBB4D 8FB26A 3F8F6B 35A0A8 7DB4DC 3F6FB8 8A72B8 E39AA6 A33F5C EEEAE0",
    "trousers": "2C3A58 4C6A92 35373E 777C85 B5A07C 565D45",
    "shoes": "E8E6E0 2A2A2F 70482F",
    "hair": "221C1C 432C20 7D4226 C49A55 A9A7A5",
    "eyes": "1C1514",
    "whites": "F7F3EC",
    "lips": "D9948A C9806F AC6753 864C3A 5F3428",  # one for each skin
}
PALETTES: dict[str, tuple[Colour, ...]] = {part: tuple(map(_linear, _SRGB[part].split())) for part in PARTS}
