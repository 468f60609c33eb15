"""What a shot may hold: its size, the bounds of its numbers, and the kinds of file and unit that it may name."""

from ..base.compression import COMPRESSIONS

Span = tuple[float, float]

SCENE_SUFFIXES = (".blend", ".obj", ".glb", ".gltf", ".fbx")
HANIM_SUFFIXES = (".x3d", ".x3dv", ".wrl", ".x3dz", ".x3dvz", ".wrz")
CHARACTER_SUFFIXES = (".blend", ".glb", ".gltf", ".vrm", ".fbx", *HANIM_SUFFIXES)
CAPTURE_SUFFIXES = (".bvh", ".amc", ".fbx", ".glb", ".gltf")  # these may be compressed
CLIP_SUFFIXES = (*CAPTURE_SUFFIXES, ".blend", *HANIM_SUFFIXES, *COMPRESSIONS)
UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048}  # in which a set or a recording may be written

MOST_AGENTS = 200_000
MOST_AGENT_SECONDS = 120_000_000  # about 43 GB of disk
MOST_PREVIEWED_AGENT_SECONDS = 10_000_000
LONGEST_SECONDS = 14_400
MOST_LABELS = 100
MOST_LIBRARY_FILES = 5000
MOST_LIBRARY_ENTRIES = 100_000  # files of any kind, and folders, that are looked through
MOST_LIBRARY_BYTES = 4_000_000_000
MOST_LIBRARY_MINUTES = 240
MOST_UNPACKED_BYTES = 500_000_000  # of a compressed FBX or glTF file

# The least and the most of numbers that several keys or modules share.
LIMITS: dict[str, Span] = {
    "count": (0, MOST_AGENTS),
    "seed": (0, 2**31 - 1),
    "frame": (0, 1_048_574),
    "fps": (1, 1000),
    "coordinate": (-1e6, 1e6),
    "place radius": (0, 10_000),
    "turn": (-360, 360),
    "speed": (0.1, 8),
    "radius": (0.1, 1),
    "height": (0.2, 5),
    "weight": (0, 1_000_000),
    "chance": (0, 1),
    "grid": (1, MOST_AGENTS),
    "spacing": (0.2, 1000),
    "cost": (0.1, 1000),
    "key frame": (-1_048_574, 1_048_574),
    "seconds": (0, 1e6),
    "pace": (0.5, 2),
    "age": (2, 100),
}


def bounds(limits: str | Span) -> Span:
    """Return the least and the most, given as they are or by their name in LIMITS."""
    return LIMITS[limits] if isinstance(limits, str) else limits
