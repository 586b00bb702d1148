"""How generated data was made."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    formula: str = "sin(2*pi*x)"
    """Of x, or of x and z for a surface. Both run from `low` to `high`."""
    low: float = 0.0
    high: float = 1.0
    count: int = 20
    noise: float = 0.2
    """The standard deviation of the normal noise that is added."""
    seed: int = 1
    even: bool = True
    """Whether a lone x is evenly spaced, or drawn at random."""
