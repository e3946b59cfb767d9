"""Which model to use. A claim that missing results could overturn is withheld."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from pytest_llmbench.analysis.missing import Spans, leads, mean_range
from pytest_llmbench.analysis.paired import Comparison
from pytest_llmbench.analysis.rollup import ModelFigures
from pytest_llmbench.records.result import Result
from pytest_llmbench.records.score import ROUNDING

Range = tuple[float, float]


@dataclass(frozen=True)
class Decision:
    """`contenders` are the best model and those that are not measurably worse. For the `undecided` that rests on
    missing results. With a `minimum`, the cheapest is chosen among the models `above_minimum`, and otherwise among
    the contenders. `withheld` names the claims that are None because of missing results, or of a queue.
    The `barred` models break a ceiling of the gate, a floor on a check, or a `must_pass` case.
    """

    best: str | None
    contenders: list[str]
    undecided: list[str]
    cheapest: str | None
    fastest: str | None
    minimum: float | None
    above_minimum: list[str]
    withheld: list[str]
    barred: list[str]


@dataclass(frozen=True)
class Candidate:
    """`lacking` counts its missing trials, less those of cases that every model skipped."""

    figures: ModelFigures
    spans: Spans
    results: Sequence[Result]
    lacking: int

    def cost_per_pass(self) -> Range | None:
        """A missing trial may pass or fail, at the least or the most that any has cost."""
        costs = [result.cost for result in self.results if result.cost is not None]
        if self.figures.cost is None:
            return None if costs or not self.lacking or self.figures.mean is not None else (0, math.inf)
        passed = sum(result.status == "passed" and not result.is_missing for result in self.results)
        least, most = (self.figures.cost + self.lacking * each(costs) for each in (min, max))
        return _share(least, passed + self.lacking), _share(most, passed)

    def latency(self) -> Range | None:
        """Time in a server's queue may or may not have been the model's own."""
        known = [(r.latency_s - (r.queue_s or 0), r.latency_s) for r in self.results if r.latency_s is not None]
        if not (ranges := known + [(0.0, math.inf)] * self.lacking):
            return None
        return median(low for low, _ in ranges), median(high for _, high in ranges)


def _share(cost: float, passes: int) -> float:
    return cost / passes if passes else math.inf


def decide(
    candidates: Mapping[str, Candidate],
    comparisons: Sequence[Comparison],
    minimum: float | None,
    barred: Collection[str] = (),
) -> Decision:
    best = _best(candidates)
    withheld = ["best"] * (best is None)
    contenders, undecided = [best] if best else [], []
    for pair in comparisons:
        if best in (pair.a, pair.b):
            other, beaten = (pair.b, "better") if pair.a == best else (pair.a, "worse")
            if beaten not in pair.possible and pair.cases:
                contenders.append(other)
            elif pair.verdict != beaten:
                undecided.append(other)

    def least(
        claim: str, figure: Callable[[Candidate], Range | None], sure: Collection[str], maybe: Collection[str]
    ) -> str | None:
        """Unknown if any rival's figure is, since that one might be the least."""
        sure, maybe = ([name for name in names if name not in barred] for names in (sure, maybe))
        ranges = {name: found for name in {*sure, *maybe} if (found := figure(candidates[name]))}
        if len(ranges) < len({*sure, *maybe}) or all(low == math.inf for low, _ in ranges.values()):
            return None
        for name in sure:
            most = ranges[name][1]
            if most < math.inf and all(most <= low for rival, (low, _) in ranges.items() if rival != name):
                return name
        withheld.append(claim)
        return None

    above: list[str] = []
    if minimum:
        means = {name: mean_range(own.spans.values()) for name, own in candidates.items()}
        above, may_be = ([name for name in means if means[name][end] >= minimum - ROUNDING] for end in (0, 1))
        cheapest = least("cheapest", Candidate.cost_per_pass, above, may_be)
    else:
        cheapest = least("cheapest", Candidate.cost_per_pass, contenders, undecided)
    fastest = least("fastest", Candidate.latency, contenders, undecided)
    return Decision(best, contenders, undecided, cheapest, fastest, minimum or None, above, withheld, list(barred))


def _best(candidates: Mapping[str, Candidate]) -> str | None:
    """It leads every other model on the cases that they share. A tie goes to the one that answered most."""
    scored = [name for name, own in candidates.items() if own.figures.mean is not None]
    for name in sorted(
        scored, key=lambda name: (-candidates[name].figures.cases, -(candidates[name].figures.mean or 0))
    ):
        if all(leads(candidates[name].spans, other.spans) for rival, other in candidates.items() if rival != name):
            return name
    return None
