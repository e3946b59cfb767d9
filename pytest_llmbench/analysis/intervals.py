"""The mean of case scores, with its 95% interval."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean

from pytest_llmbench.analysis.beta import proportion_interval

ALPHA = 0.05
_SMALL_SAMPLE = 40


@dataclass(frozen=True)
class Estimate:
    mean: float
    ci: tuple[float, float]
    cases: int


def estimate(scores: Collection[float], alpha: float = ALPHA) -> Estimate | None:
    """The exact binomial interval, on an effective number of cases.

    With scores of 0 and 1 that is the number of cases. Fractional scores vary less, and so count for more.
    """
    count = len(scores)
    if not count:
        return None
    mean = fmean(scores)
    # A small sample may well have missed the rare case at the far end of the scale, so one is imagined.
    imagined = max(mean, 1 - mean) ** 2 * min(1, (_SMALL_SAMPLE / count) ** 1.5)
    variance = (math.fsum((score - mean) ** 2 for score in scores) + imagined) / count**2
    effective = max(count, mean * (1 - mean) / variance)
    return Estimate(mean, proportion_interval(mean * effective, (1 - mean) * effective, alpha), count)
