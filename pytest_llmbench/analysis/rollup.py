"""One model's figures."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from pytest_llmbench.analysis.intervals import Estimate, estimate
from pytest_llmbench.analysis.missing import Spans, mean_range
from pytest_llmbench.analysis.opinions import cost_of
from pytest_llmbench.records.result import Result, total

_FEW_TRIALS = 40


@dataclass(frozen=True)
class ModelFigures:
    """Errors and skips are counted, and are in no mean. What is unknown is None.

    The mean is that of the `cases` answered. With the missing results, over `cases_asked`, it lies in `mean_range`.
    A model that was `dropped` from a race has only the cases up to then.
    """

    model: str
    mean: float | None
    ci: tuple[float, float] | None
    cases: int
    cases_asked: int
    mean_range: tuple[float, float]
    passed: int
    partial: int
    failed: int
    errors: int
    skipped: int
    cut_off: int
    total_tokens: int | None
    tokens_per_s: float | None
    mean_latency_s: float | None
    median_latency_s: float | None
    p95_latency_s: float | None
    ttft_s: float | None
    cost: float | None
    cost_per_pass: float | None
    k: int
    pass_at_k: float | None
    all_of_k: float | None
    flaky: list[str]
    mean_steps: float | None
    checks: dict[str, Estimate]
    unclear: int
    read_back: int
    read_back_cost: float | None
    criteria_cost: float | None
    marked: int
    dropped: bool = False


def timed_results(results: Sequence[Result]) -> Sequence[Result]:
    """Without those that may have waited in a server's queue, unless that leaves a biased few of many."""
    unqueued = [result for result in results if not result.queue_s]
    return results if len(results) > max(2 * len(unqueued), _FEW_TRIALS) else unqueued or results


def percentile_95(values: Sequence[float]) -> float:
    return sorted(values)[math.ceil(0.95 * len(values)) - 1]


def _estimate(spans: Spans) -> Estimate | None:
    return estimate([span.score for span in spans.values() if span.score is not None])


def model_figures(model: str, results: Sequence[Result], spans: Spans, checks: Mapping[str, Spans]) -> ModelFigures:
    score = _estimate(spans)
    counts = Counter(result.status for result in results)
    # A prompt that the service refused outright has no usage to add, nor has an application that never began.
    replied = [
        r
        for r in results
        if r.keys and not ((r.flag in ("refused", "rejected") or r.score is None) and r.tokens is None)
    ]
    whole = [r for r in replied if r.score is not None]
    unqueued = timed_results(whole)
    latencies = sorted(r.latency_s for r in unqueued if r.latency_s is not None)
    first_tokens = [r.ttft_s for r in unqueued if r.ttft_s is not None]
    timed = [(r.completion_tokens, r.latency_s) for r in unqueued if r.completion_tokens is not None and r.latency_s]
    cost = total(r.cost for r in replied)
    k = max((result.repeat for result in results), default=0) + 1
    passes: dict[tuple[str, int, float | None], list[bool]] = {}
    for result in results:
        if result.score is not None:
            passes.setdefault(result.question, []).append(result.status == "passed")
    full: dict[str, list[list[bool]]] = {}
    for (case, _, _), outcomes in passes.items():
        if len(outcomes) == k:  # with fewer samples pass@k is undefined
            full.setdefault(case, []).append(outcomes)

    def share(holds: Callable[[list[bool]], bool]) -> float | None:
        return fmean(sum(map(holds, questions)) / len(questions) for questions in full.values()) if full else None

    return ModelFigures(
        model=model,
        mean=score.mean if score else None,
        ci=score.ci if score else None,
        cases=score.cases if score else 0,
        cases_asked=len(spans),
        mean_range=mean_range(spans.values()),
        passed=counts["passed"],
        partial=counts["partial"],
        failed=counts["failed"],
        errors=counts["error"],
        skipped=counts["skipped"],
        cut_off=sum(result.truncated for result in results),
        total_tokens=total(r.tokens for r in replied),
        tokens_per_s=sum(tokens for tokens, _ in timed) / sum(seconds for _, seconds in timed) if timed else None,
        mean_latency_s=fmean(latencies) if latencies else None,
        median_latency_s=median(latencies) if latencies else None,
        p95_latency_s=percentile_95(latencies) if latencies else None,
        ttft_s=median(first_tokens) if first_tokens else None,
        cost=cost,
        cost_per_pass=cost / counts["passed"] if cost is not None and counts["passed"] else None,
        k=k,
        pass_at_k=share(any),
        all_of_k=share(all),
        flaky=list({case: None for (case, _, _), outcomes in passes.items() if any(outcomes) and not all(outcomes)}),
        mean_steps=fmean(steps) if (steps := [r.steps for r in whole if r.steps is not None]) else None,
        checks={name: found for name, own in checks.items() if (found := _estimate(own))},
        unclear=sum(result.unclear for result in results),
        read_back=sum(bool(result.read_back and result.read_back["keys"]) for result in results),
        read_back_cost=cost_of(result.read_back for result in results),
        criteria_cost=cost_of(result.criteria for result in results),
        marked=sum(result.mark is not None for result in results),
    )
