"""How much of a run rests on guesses, on a second model's word, and on people's marks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pytest_llmbench.analysis.intervals import Estimate, estimate
from pytest_llmbench.records.result import Judgement, Result, total
from pytest_llmbench.scoring.status import rescored


@dataclass(frozen=True)
class Agreement:
    """Of the judge with the marks, over different replies. A false pass is one that a person has failed."""

    share: Estimate
    false_passes: int
    false_fails: int


def judge_against_marks(results: Iterable[Result]) -> Agreement | None:
    pairs = {
        (result.case, result.mark["reply"]): (judged, result.mark["passed"])
        for result in results
        if result.mark and (judged := _judge_passed(result)) is not None
    }.values()
    if (share := estimate([float(judged == marked) for judged, marked in pairs])) is None:
        return None
    return Agreement(share, sum(j and not m for j, m in pairs), sum(m and not j for j, m in pairs))


def _judge_passed(result: Result) -> bool | None:
    said = [each["passed"] for each in (result.criteria["verdict"] or {}).values()] if result.criteria else []
    said += [bool(result.validator_passed)] if result.judge and result.judge["verdict"] else []
    return all(said) if said else None


def cost_of(opinions: Iterable[Judgement | None]) -> float | None:
    """Equal replies share one request, which is paid for once."""
    costs = {tuple(each["keys"]): each["cost"] for each in opinions if each and each["keys"]}
    return total(costs.values())


def if_unclear_scored(results: Sequence[Result], score: float) -> list[Result]:
    return [
        rescored(result, score).but(named_checks=result.named_checks and dict.fromkeys(result.named_checks, score))
        if result.unclear
        else result
        for result in results
    ]
