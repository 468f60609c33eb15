"""What people look at, and who speaks when.

That depends on other agents, so `keeping` finds it for many at once, in one pass over the Take, and keeps each agent's
own there. Posing reads only that record.
"""

from .eyes import aim_eyes
from .keeping import with_attentions
from .posing import with_attention
from .turns import with_turns, wordless_turns

__all__ = ["aim_eyes", "with_attention", "with_attentions", "with_turns", "wordless_turns"]
