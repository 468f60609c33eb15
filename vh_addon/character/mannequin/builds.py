"""What differs from one build to the next."""

from dataclasses import dataclass
from typing import Literal

HairStyle = Literal["short", "quiff", "crop", "ponytail", "bun", "bob"]


@dataclass(frozen=True)
class Build:
    feminine: float  # 0 to 1
    bulk: float  # 0 is average, 1 is heavy, below 0 is slim
    hair: HairStyle
    long_sleeves: bool

    def vary(self, average: float, feminine: float = 0.0, heavy: float = 0.0) -> float:
        """A measure, from its average and the change for a feminine and for a heavy build."""
        return average + self.feminine * feminine + self.bulk * heavy


BY_NAME = {
    "average": Build(0.0, 0.0, "short", long_sleeves=False),
    "average_feminine": Build(1.0, 0.0, "ponytail", long_sleeves=False),
    "slim": Build(0.0, -0.4, "quiff", long_sleeves=True),
    "slim_feminine": Build(1.0, -0.3, "bun", long_sleeves=True),
    "heavy": Build(0.0, 1.0, "crop", long_sleeves=False),
    "heavy_feminine": Build(1.0, 0.8, "bob", long_sleeves=True),
}
BUILDS: tuple[str, ...] = tuple(BY_NAME)
