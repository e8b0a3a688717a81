"""The choices that make one project."""
from __future__ import annotations

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Each project leaves out about half of all features, and has the others more often for it.

    A few features that meet several times find more than many that each appear once.
    """

    def __init__(self, source: random.Random) -> None:
        self._source = source
        self._features: dict[str, bool] = {}

    def chance(self, probability: float) -> bool:
        return self._source.random() < probability

    def has(self, feature: str) -> bool:
        if feature not in self._features:
            self._features[feature] = self.chance(0.45)
        return self._features[feature]

    def uses(self, feature: str, probability: float) -> bool:
        return self.has(feature) and self.chance(probability)

    def pick(self, *choices: T) -> T:
        return self._source.choice(choices)

    def some(self, choices: Sequence[T], least: int, most: int) -> list[T]:
        return self._source.sample(choices, min(self.between(least, most), len(choices)))

    def between(self, least: int, most: int) -> int:
        return self._source.randint(least, most)

    def weighted(self, weights: dict[T, float]) -> T:
        return self._source.choices(list(weights), list(weights.values()))[0]
