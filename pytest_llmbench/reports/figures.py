"""Numbers as every report words them."""

import math

from pytest_llmbench.analysis.paired import Comparison
from pytest_llmbench.analysis.rollup import ModelFigures
from pytest_llmbench.display import plural

UNKNOWN = "-"


def figure(value: float | None, form: str) -> str:
    return UNKNOWN if value is None else format(value, form)


def seconds(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:.{3 if value < 0.1 else 2 if value < 100 else 0}f}s"


def dollars(value: float | None) -> str:
    if not value:
        return UNKNOWN if value is None else "$0"
    if value < 0.001:  # two digits that count, however small it is
        return f"${value:.{1 - math.floor(math.log10(value))}f}".rstrip("0")
    return f"${value:,.2f}" if value >= 1 else f"${value:.4f}"


def score(value: float | None) -> str:
    """Only full marks show as 1.00."""
    return figure(value if value is None or value == 1 else min(value, 0.99), ".2f")


def with_interval(mean: float | None, ci: tuple[float, float] | None) -> str:
    return UNKNOWN if ci is None else f"{score(mean)} [{ci[0]:.2f}, {ci[1]:.2f}]"


def model_score(model: ModelFigures, always_with_cases: bool = False) -> str:
    """A mean over some of the cases says so."""
    if model.dropped:
        return f"{with_interval(model.mean, model.ci)} (partial: dropped after {plural(model.cases, 'case')})"
    if model.mean is not None and model.cases < model.cases_asked:
        return f"{with_interval(model.mean, model.ci)} on {model.cases:,} of {plural(model.cases_asked, 'case')}"
    return with_interval(model.mean, model.ci) + f" on {plural(model.cases, 'case')}" * always_with_cases


def difference(comparison: Comparison) -> str:
    if comparison.diff is None or comparison.ci is None:
        return UNKNOWN
    values = [comparison.diff, *comparison.ci]
    digits = 3 if any(0 < abs(value) < 0.005 for value in values) else 2
    diff, low, high = (f"{round(value, digits) + 0.0:+.{digits}f}" for value in values)
    return f"{diff} [{low}, {high}]"


def percent(share: float | None) -> str:
    """Only all is 100%."""
    return figure(share if share is None or share == 1 else min(share, 0.99), ".0%")
