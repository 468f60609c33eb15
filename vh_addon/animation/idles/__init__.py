"""Life while standing and sitting.

Each person has wishes that run on the shot's clock (`cues`, `sway`, `legwork`), and acts on them whenever nothing else
has the limb (`freedom`). So a halt, a skill or a longer shot moves none of the rest. Trunk and legs are a sum of eased
moves (`carriage`). Hands go to `spots` on the character's own skin (`holds`, `arm_plan`).
"""

from . import seated
from .standing import with_idles

__all__ = ["seated", "with_idles"]
